package io.windlass.virt.metrics;

import static io.windlass.virt.rig.Guests.GUEST;
import static io.windlass.virt.rig.Guests.MACHINE;
import static io.windlass.virt.rig.Guests.VMI;
import static io.windlass.virt.rig.Guests.instance;
import static io.windlass.virt.rig.Guests.machine;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.windlass.controller.Handover;
import io.windlass.controller.Leadership;
import io.windlass.controller.Manager;
import io.windlass.controller.ManagerBuilder;
import io.windlass.virt.config.ConfigSource;
import io.windlass.virt.rig.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class VirtMetricsTest {
    private final Rig rig = new Rig();
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private List<String> scrape() {
        return meters.scrape().lines().toList();
    }

    private void start(UnaryOperator<ManagerBuilder> settings) {
        Manager manager = rig.cluster.manager(builder -> settings.apply(builder.meters(meters)));
        Rig.controllers(manager);
        VirtMetrics.register(manager, new ConfigSource("kubevirt"));
        manager.start();
        rig.playNode();
    }

    @Test
    void aRunningMachineShowsUnderUpstreamsNamesUntilItIsGone() {
        start(builder -> builder);
        rig.create(
                MACHINE,
                machine(
                        "Always",
                        "spec: {template: {metadata: {annotations: {vm.kubevirt.io/os: \"a\\\"b\"}}, spec: {evictionStrategy: LiveMigrate}}}"));

        assertThat(scrape())
                .contains(
                        "# TYPE kubevirt_vmi_info gauge",
                        "kubevirt_virt_controller_leading_status 1.0",
                        "kubevirt_virt_controller_ready_status 1.0",
                        "kubevirt_vmi_info{evictable=\"false\",name=\"guest\",namespace=\"default\",node=\"node1\",os=\"a\\\"b\",outdated=\"false\",phase=\"running\",vmi_pod=\""
                                + rig.pod().name() + "\"} 1.0",
                        "kubevirt_vmi_non_evictable{name=\"guest\",namespace=\"default\",node=\"node1\"} 1.0",
                        "kubevirt_vm_info{name=\"guest\",namespace=\"default\",os=\"a\\\"b\",status=\"running\",status_group=\"running\"} 1.0",
                        "kubevirt_vm_error_status_last_transition_timestamp_seconds{name=\"guest\",namespace=\"default\"} 0.0",
                        "kubevirt_vmi_phase_transition_time_seconds_count{last_phase=\"Scheduled\",phase=\"Running\"} 1",
                        "kubevirt_vmi_phase_transition_time_from_creation_seconds_bucket{phase=\"Running\",le=\"3600.0\"} 1");

        rig.delete(MACHINE, GUEST);
        assertThat(scrape())
                .noneMatch(line -> line.contains("name=\"guest\""))
                .contains("kubevirt_vmi_phase_transition_time_from_deletion_seconds_count{phase=\"Succeeded\"} 1");
    }

    @Test
    void aStandbyReportsNoObject() {
        start(builder -> builder.leadership(new Leadership() {
            @Override
            public void campaign(Listener listener) {}

            @Override
            public CompletableFuture<Void> resign(Handover handover) {
                return CompletableFuture.completedFuture(null);
            }
        }));
        rig.create(VMI, instance("guest", "{}"));

        assertThat(scrape())
                .contains("kubevirt_virt_controller_leading_status 0.0")
                .noneMatch(line -> line.startsWith("kubevirt_vmi_info"));
    }
}
