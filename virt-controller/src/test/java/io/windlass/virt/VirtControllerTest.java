package io.windlass.virt;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VirtControllerTest {
    private final StringWriter err = new StringWriter();

    private int run(List<String> arguments) {
        return VirtController.daemon()
                .run(arguments, Map.of(), new PrintWriter(new StringWriter()), new PrintWriter(err));
    }

    /** All mistakes are reported together, so the one that is planted shows that there is no other. */
    @Test
    void everyFlagOfUpstreamsIsAccepted() {
        List<String> arguments = new ArrayList<>(List.of("""
                --listen=127.0.0.1 --port=8443 -v=2 --master=http://127.0.0.1:1 --launcher-image=l --exporter-image=e
                --migrator-image=m --launcher-qemu-timeout=240 --launcher-subgid=107 --image-pull-secret=s
                --kubevirt-share-dir=/a --ephemeral-disk-dir=/b --container-disk-dir=/c --hotplug-disk-dir=/d
                --prom-cert-file=/e --prom-key-file=/f --additional-launcher-labels-sync=a,b*
                --additional-launcher-annotations-sync=c --node-topology-update-period=30s
                --snapshot-controller-resync-period=5m --leader-elect-lease-duration=15s
                --leader-elect-renew-deadline=10s --leader-elect-retry-period=2s --leader-elect-resource-lock=leases
                --planted-mistake""".split("\\s+")));
        Stream.of("vmi snapshot backup node rs pool vm migration evacuation disruption-budget restore export clone"
                        .split(" "))
                .forEach(name -> arguments.add(0, "--" + name + "-controller-threads=3"));

        assertThat(run(arguments)).isEqualTo(2);
        assertThat(Pattern.compile("--[a-z-]+")
                        .matcher(err.toString())
                        .results()
                        .map(result -> result.group())
                        .filter(flag -> !flag.equals("--help")))
                .as(err.toString())
                .containsOnly("--planted-mistake");
    }
}
