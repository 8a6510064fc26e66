package io.windlass.cdi.cluster;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CLONE_PHASE;

import java.util.Arrays;

/** The stages of a clone that the storage makes. Each prints as the target's annotation holds it. */
public enum CloneStage {
    PENDING("Pending"),
    SNAPSHOT("Snapshot"),
    RESTORE("SnapshotClone"),
    CSI_CLONE("CSIClone"),
    PREPARE("PrepClaim"),
    REBIND("Rebind"),
    SUCCEEDED("Succeeded");

    private final String text;

    CloneStage(String text) {
        this.text = text;
    }

    public static CloneStage of(Claim target) {
        String text = target.annotation(CLONE_PHASE);
        return Arrays.stream(values())
                .filter(stage -> stage.text.equals(text))
                .findFirst()
                .orElse(PENDING);
    }

    @Override
    public String toString() {
        return text;
    }
}
