package io.windlass.virt.vm;

import static io.windlass.virt.rig.Guests.GUEST;
import static io.windlass.virt.rig.Guests.VM;
import static io.windlass.virt.rig.Guests.vm;
import static io.windlass.virt.rig.Guests.withOwnVolume;
import static io.windlass.virt.rig.Guests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.windlass.json.JsonObject;
import io.windlass.kubevirt.cdi.CdiAnnotations;
import io.windlass.kubevirt.cdi.DataVolume;
import io.windlass.kubevirt.core.VirtLabels;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.time.Cancellable;
import io.windlass.virt.rig.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VmVolumesTest {
    private static final String BLANK = withOwnVolume("guest", "{source: {blank: {}}}");

    private final Rig rig = new Rig();
    private final List<String> asked = new ArrayList<>();

    private String shown() {
        return rig.vm().status().printableStatus();
    }

    private String failure() {
        return Rig.message(rig.vm().status().conditions(), "Failure");
    }

    private JsonObject volume() {
        return rig.cluster.get(DataVolume.KIND.raw(), GUEST);
    }

    private Cancellable allowOnly(List<String> resources) {
        return rig.cluster.admit(Kinds.SUBJECT_ACCESS_REVIEW, review -> {
            JsonObject spec = review.object().object("spec");
            JsonObject what = spec.object("resourceAttributes");
            asked.add(spec.string("user") + " " + what.string("namespace") + "/" + what.string("name"));
            return review.object()
                    .with("status", JsonObject.EMPTY.with("allowed", resources.contains(what.string("resource"))));
        });
    }

    @Test
    void aHaltedVmGetsItsVolume() {
        rig.start().create(VM, vm("Halted", BLANK));

        Metadata metadata = Metadata.of(volume());
        assertThat(metadata.isControlledBy(rig.vm().metadata())).isTrue();
        assertThat(metadata.label(VirtLabels.CREATED_BY))
                .contains(rig.vm().metadata().uid());
        assertThat(metadata.annotation(CdiAnnotations.ALLOW_CLAIM_ADOPTION)).contains("true");
        assertThat(shown()).isEqualTo("Provisioning");
        assertThat(rig.eventReasons()).containsExactly("SuccessfulDataVolumeCreate");
    }

    @Test
    void orOnlyWhenItStartsIfItAsksSo() {
        rig.start()
                .create(
                        VM,
                        vm(
                                "Halted",
                                BLANK
                                        + "metadata: {annotations: {kubevirt.io/immediate-data-volume-creation: 'false'}}"));
        assertThat(rig.cluster.list(DataVolume.KIND)).isEmpty();

        rig.patch(VM, GUEST, "spec: {runStrategy: Always, template: {spec: {priorityClassName: high}}}");
        assertThat(volume().object("spec").string("priorityClassName")).isEqualTo("high");
    }

    @Test
    void aRerunOnFailureVmStartsAfterASlowVolumeAndLaterShowsStoppedOnAnUnboundClaim() {
        rig.start().playNode();
        rig.create(VM, vm("RerunOnFailure", BLANK));
        rig.load(
                "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: guest}, spec: {}, status: {phase: Pending}}");
        rig.patch(DataVolume.KIND, GUEST, "status: {phase: ImportInProgress}");
        rig.cluster.advance(Duration.ofMinutes(10));
        assertThat(rig.vmis()).isEmpty();

        rig.patch(DataVolume.KIND, GUEST, "status: {phase: PendingPopulation}");
        assertThat(shown()).isEqualTo("Running");

        rig.patch(
                VM,
                GUEST,
                "status: {stateChangeRequests: [{action: Stop, uid: '%s'}]}"
                        .formatted(rig.vmi().metadata().uid()));
        assertThat(shown()).isEqualTo("Stopped");
        assertThat(rig.vmis()).isEmpty();
    }

    @Test
    void itShowsAMissingAndAnUnboundClaim() {
        rig.start()
                .create(
                        VM,
                        vm(
                                "Always",
                                "spec: {template: {spec: {volumes: [{name: root, persistentVolumeClaim: {claimName: disk}}]}}}"));
        assertThat(shown()).isEqualTo("ErrorPvcNotFound");

        rig.load(
                "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk}, spec: {}, status: {phase: Pending}}");
        assertThat(shown()).isEqualTo("WaitingForVolumeBinding");
    }

    @Test
    void aFailedImportIsReported() {
        rig.start().create(VM, vm("Always", BLANK));
        rig.patch(DataVolume.KIND, GUEST, "status: {phase: Failed}");

        assertThat(shown()).isEqualTo("DataVolumeError");
        assertThat(rig.eventReasons()).contains("FailedDataVolumeImport");
        assertThat(rig.vmis()).isEmpty();
    }

    @Test
    void withoutCdiItSaysSoAndGoesOnOnceCdiIsInstalled() {
        rig.cluster.unregister(DataVolume.KIND);
        rig.start().create(VM, vm("Always", BLANK));
        assertThat(failure()).contains("CDI is not installed");

        rig.cluster.register(DataVolume.KIND);
        rig.cluster.advance(Duration.ofMinutes(2));
        assertThat(shown()).isEqualTo("Provisioning");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pvc      | datavolumes | true
            pvc      | pods        | true
            pvc      | pvcs        | false
            snapshot | datavolumes | true
            snapshot | pods        | false
            snapshot | pods pvcs   | true
            """)
    void aCloneFromAnotherNamespaceNeedsTheVmsAccountToHaveTheRight(String source, String rights, boolean allowed) {
        allowOnly(List.of(rights.split(" ")));
        rig.start()
                .create(
                        VM,
                        vm(
                                "Halted",
                                withOwnVolume(
                                        "guest", "{source: {%s: {namespace: images, name: base}}}".formatted(source))));

        assertThat(rig.cluster.list(DataVolume.KIND)).hasSize(allowed ? 1 : 0);
        assertThat(asked).containsOnly("system:serviceaccount:default:default images/base");
        assertThat(rig.eventReasons().contains("UnauthorizedDataVolumeCreate")).isEqualTo(!allowed);
    }

    @Test
    void aDataSourceIsResolvedAndItsTargetCheckedUntilTheRightIsGranted() {
        Cancellable none = allowOnly(List.of());
        rig.start().create(VM, vm("Halted", withOwnVolume("guest", "{sourceRef: {kind: DataSource, name: linux}}")));
        assertThat(failure()).contains("DataSource default/linux does not exist");

        rig.patch(VM, GUEST, "spec: {template: {spec: {serviceAccountName: builder}}}");
        rig.load(
                "{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: linux}, spec: {source: {pvc: {namespace: images, name: base}}}}");
        rig.cluster.advance(Duration.ofMinutes(1));
        assertThat(failure())
                .contains(
                        "insufficient permissions in clone source namespace",
                        "default/builder may not clone images/base");

        none.cancel();
        allowOnly(List.of("datavolumes"));
        rig.cluster.advance(Duration.ofMinutes(1));
        assertThat(volume().object("spec")).isEqualTo(yaml("source: {pvc: {namespace: images, name: base}}"));
    }

    @Test
    void aCloneWithinTheNamespaceNeedsNoReview() {
        allowOnly(List.of());
        rig.start().create(VM, vm("Halted", withOwnVolume("guest", "{source: {pvc: {name: base}}}")));

        assertThat(asked).isEmpty();
        assertThat(rig.eventReasons()).containsExactly("SourcePVCNotAvailabe", "SuccessfulDataVolumeCreate");
    }
}
