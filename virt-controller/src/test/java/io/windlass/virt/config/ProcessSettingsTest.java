package io.windlass.virt.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.connect.Connection;
import io.windlass.controller.Manager;
import io.windlass.daemon.TlsPolicy;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.virt.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProcessSettingsTest {
    private final Rig rig = new Rig();
    private TlsPolicy tls;
    private Connection.Rate rate;

    private void configure(String configuration) {
        rig.load("""
                {apiVersion: kubevirt.io/v1, kind: KubeVirt, metadata: {namespace: kubevirt, name: kubevirt},
                 spec: {configuration: {%s}}, status: {phase: Deployed}}""".formatted(configuration));
    }

    private static String bucket(String values) {
        return "controllerConfiguration: {restClient: {rateLimiter: {tokenBucketRateLimiter: {" + values + "}}}}";
    }

    @Test
    void theVersionInEffectIsThatOfTheLastGoodConfiguration() {
        ConfigSource config = new ConfigSource("kubevirt");
        Manager manager = rig.cluster.start(started -> started.informer(KubeVirt.KIND));
        assertThat(config.resourceVersion(manager.caches())).isEmpty();

        configure(bucket("qps: 3"));
        String good = rig.cluster.list(KubeVirt.KIND).get(0).metadata().resourceVersion();
        assertThat(config.resourceVersion(manager.caches())).isEqualTo(good);

        configure(bucket("qps: many"));
        assertThat(config.resourceVersion(manager.caches())).isEqualTo(good);
    }

    @Test
    void tlsAndTheRequestRateFollowTheResource() {
        rig.cluster.start(manager -> ProcessSettings.follow(
                manager, new ConfigSource("kubevirt"), policy -> tls = policy, chosen -> rate = chosen));

        configure("tlsConfiguration: {minTLSVersion: VersionTLS13}, " + bucket("qps: 2.5, burst: 7"));
        assertThat(tls).isEqualTo(new TlsPolicy(true, List.of()));
        assertThat(rate).isEqualTo(new Connection.Rate(2.5, 7));

        configure(bucket("qps: many"));
        assertThat(tls.onlyTls13()).as("the last good configuration stays").isTrue();
        assertThat(rate).isEqualTo(new Connection.Rate(2.5, 7));

        configure("tlsConfiguration: {ciphers: [A, B]}, " + bucket("qps: 0, burst: 9"));
        assertThat(tls).isEqualTo(new TlsPolicy(false, List.of("A", "B")));
        assertThat(rate).isEqualTo(new Connection.Rate(200, 9));

        configure("");
        assertThat(tls).isEqualTo(TlsPolicy.STANDARD);
        assertThat(rate).isEqualTo(new Connection.Rate(200, 400));
    }
}
