package io.windlass.cdi.claim;

import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_SOURCE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.PREALLOCATION_APPLIED;

import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.PodState;
import io.windlass.cdi.cluster.Settings;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.resource.Metadata;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a helper that exited with 0 reported. Such an exit alone does not mean that the disk is whole. */
record Outcome(JsonObject json) {
    private static final Pattern KUBEVIRT_LABEL =
            Pattern.compile("([a-z0-9]{1,30}\\.){0,6}kubevirt\\.io/[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?");

    /**
     * Returns what the pod reported. There is nothing if it has not exited with 0, or if its message is lost or cannot
     * be read.
     */
    static Optional<Outcome> of(Pod pod, Claim claim) {
        PodState state = new PodState(pod);
        String words = state.lastWords().orElse("");
        if (words.isEmpty()) {
            // Only a blank Block volume needs no work, and its importer leaves no message.
            boolean done = claim.annotation(IMPORT_SOURCE).equals("none")
                    && claim.spec().isBlock()
                    && pod.phase().equals(Pod.SUCCEEDED)
                    && !state.wasInterrupted();
            return done ? Optional.of(new Outcome(JsonObject.EMPTY)) : Optional.empty();
        }
        try {
            return Optional.of(new Outcome(JsonObject.parse(words)));
        } catch (JsonException unreadable) {
            return Optional.empty();
        }
    }

    boolean needsScratch() {
        return json.isTrue("scratchSpaceRequired");
    }

    boolean deadlinePassed() {
        return json.isTrue("deadlinePassed");
    }

    boolean checksumFailed() {
        return message().contains("checksum mismatch");
    }

    String message() {
        return json.string("message");
    }

    /** Records the success. Labels come from the image, so one that the API server would refuse is left out. */
    Report completing(Report report) {
        Metadata metadata = report.metadata();
        JsonObject labels = json.object("labels");
        for (String key : labels.keys()) {
            if (metadata.label(key).isEmpty()
                    && KUBEVIRT_LABEL.matcher(key).matches()
                    && Settings.isLabelValue(labels.string(key))) {
                metadata = metadata.withLabel(key, labels.string(key));
            }
        }
        Report done = new Report(metadata).completed(message());
        return json.isTrue("preallocationApplied") ? done.with(PREALLOCATION_APPLIED, true) : done;
    }
}
