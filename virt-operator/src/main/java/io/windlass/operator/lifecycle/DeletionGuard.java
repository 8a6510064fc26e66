package io.windlass.operator.lifecycle;

import io.windlass.daemon.Webhook;
import io.windlass.kubevirt.api.KubeVirt;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Optional;

/**
 * Refuses to let the resource be deleted while its strategy says so and a workload exists. The uninstall would be
 * blocked anyway, but a deletion cannot be taken back, and the components ignore a resource that is being deleted.
 */
public final class DeletionGuard implements Webhook {
    private final Survey survey;

    /** Judges by what the server holds at the time of each request. */
    public DeletionGuard(Survey survey) {
        this.survey = survey;
    }

    @Override
    public Optional<String> objection(Review review) {
        boolean blocks = review.operation().equals("DELETE")
                && Claims.isHeld(Metadata.of(review.oldObject()))
                && new KubeVirt.Spec(review.oldObject().object("spec")).workloadsBlockUninstall();
        return Optional.of(blocks ? survey.workloads() : List.<String>of())
                .filter(found -> !found.isEmpty())
                .map(DeletionGuard::describe);
    }

    static String describe(List<String> workloads) {
        return "spec.uninstallStrategy blocks the uninstall while these exist: " + Obstacle.some(workloads)
                + ". Delete them, or set it to RemoveWorkloads";
    }
}
