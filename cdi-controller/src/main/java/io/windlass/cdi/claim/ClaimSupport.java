package io.windlass.cdi.claim;

import static io.windlass.kubevirt.cdi.CdiAnnotations.CURRENT_CHECKPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_IMAGE_STREAM;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_SOURCE;

import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.Fill;
import io.windlass.kubevirt.support.Refusal;
import java.util.ArrayList;
import java.util.List;

/** What a claim can ask for that this controller does not do. */
public final class ClaimSupport {
    private ClaimSupport() {}

    /** Returns what keeps the claim from being filled. One that is filled already needs nothing. */
    public static List<Refusal> refusals(Claim claim) {
        List<Refusal> refusals = new ArrayList<>(0);
        if (claim.isFilled()) {
            return refusals;
        }
        if (claim.namesPopulator() && claim.fill() != Fill.CLONE && (!claim.isBound() || claim.fill() != Fill.NONE)) {
            refusals.add(new Refusal("spec.dataSourceRef", "volume populators"));
        }
        switch (claim.annotation(IMPORT_SOURCE)) {
            case "vddk" -> refusals.add(annotation(IMPORT_SOURCE, "imports from VMware"));
            case "imageio" -> refusals.add(annotation(IMPORT_SOURCE, "imports from oVirt"));
            default -> {}
        }
        if (claim.has(CURRENT_CHECKPOINT)) {
            refusals.add(annotation(CURRENT_CHECKPOINT, "multi-stage imports"));
        }
        if (claim.says(IMPORT_IMAGE_STREAM)) {
            refusals.add(annotation(IMPORT_IMAGE_STREAM, "image streams"));
        }
        return refusals;
    }

    private static Refusal annotation(String key, String feature) {
        return new Refusal("metadata.annotations[" + key + "]", feature);
    }
}
