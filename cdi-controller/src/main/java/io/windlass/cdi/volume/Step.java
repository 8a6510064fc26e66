package io.windlass.cdi.volume;

import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.Hold;
import io.windlass.cdi.cluster.Pod;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import java.util.Optional;

/** What to do next for a volume. */
sealed interface Step {
    /** Report on the volume's own claim. */
    record Follow(Claim claim) implements Step {}

    /** Report why the volume has no claim of its own. */
    record Wait(Hold hold) implements Step {}

    /** Give the volume this metadata, then decide anew. */
    record EditVolume(Metadata metadata) implements Step {}

    /** Give the claim this metadata, then decide anew. */
    record EditClaim(Claim claim, Metadata metadata) implements Step {}

    record Adopt(Claim claim) implements Step {}

    /** Make the claim. {@code fallback} says why a clone is a copy although a faster way was wanted. */
    record CreateClaim(Claim claim, Optional<Hold> fallback) implements Step {}

    record CreatePod(JsonObject pod) implements Step {}

    record DeletePod(Pod pod) implements Step {}
}
