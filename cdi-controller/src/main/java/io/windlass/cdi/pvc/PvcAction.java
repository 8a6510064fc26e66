package io.windlass.cdi.pvc;

import static io.windlass.kubevirt.cdi.CdiAnnotations.COPY_START;
import static io.windlass.kubevirt.cdi.CdiAnnotations.EQUIPPED_SOURCE_POD;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_PHASE;
import static io.windlass.kubevirt.cdi.CdiAnnotations.POD_READY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1Secret;
import io.windlass.cdi.action.Action;
import io.windlass.cdi.action.KnownPhrases;
import io.windlass.cdi.action.Waiting;
import io.windlass.cdi.settings.ConfigMap;
import io.windlass.cdi.storage.PodUsage;
import io.windlass.cdi.worker.Certifier;
import io.windlass.client.ApiException;
import io.windlass.client.Client;
import io.windlass.client.RefusedException;
import io.windlass.client.Selection;
import io.windlass.controller.Blocked;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.json.Codec;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One write that filling a PVC needs, to another object than that PVC. */
public sealed interface PvcAction {
    /**
     * Carries it out, and returns the plan with whatever that adds to the report. Throws {@link BlockedException} if it
     * is refused.
     */
    PvcPlan apply(PvcPlan plan, Context<?> context);

    /** Returns the report that shows its refusal. */
    default PvcReport show(Blocked refusal, PvcReport report) {
        return report.blocked(refusal);
    }

    private static PvcPlan send(Action action, PvcPlan plan, Context<?> context) {
        Action.attempt(List.of(action), context).ifPresent(refusal -> {
            throw refusal.exception();
        });
        return plan;
    }

    record Write(Action action) implements PvcAction {
        @Override
        public PvcPlan apply(PvcPlan plan, Context<?> context) {
            return send(action, plan, context);
        }
    }

    record CreatePod(Pod pod) implements PvcAction {
        @Override
        public PvcPlan apply(PvcPlan plan, Context<?> context) {
            Action creation = new Action.Create<>(Pod.KIND, pod, CdiReasons.STARTING_POD_FAILED);
            Action.attempt(List.of(creation), context).ifPresent(refusal -> {
                context.record(Event.warning(refusal.reason(), KnownPhrases.podRefused(pod.name())));
                String message = KnownPhrases.POD_REFUSED + ": " + refusal.message();
                throw new Blocked(refusal.reason(), message, refusal.needsRetry(), refusal.cause()).exception();
            });
            return plan;
        }

        /** The phase stays while an upload server runs and only its source pod is refused. */
        @Override
        public PvcReport show(Blocked refusal, PvcReport report) {
            boolean serverRuns = report.metadata().annotation(POD_READY).equals(Optional.of("true"));
            return serverRuns
                    ? report.blocked(refusal)
                    : report.blocked(refusal).with(POD_PHASE, Pod.FAILED);
        }
    }

    record CreatePvc(Pvc pvc) implements PvcAction {
        @Override
        public PvcPlan apply(PvcPlan plan, Context<?> context) {
            return send(new Action.Create<>(Pvc.KIND, pvc, CdiReasons.CREATING_CLAIM_FAILED), plan, context);
        }

        /** KubeVirt looks for a full quota in the Bound condition. */
        @Override
        public PvcReport show(Blocked refusal, PvcReport report) {
            return report.unbound(refusal).blocked(refusal);
        }
    }

    /** Checks on the server that no pod can write to a copy's source, and stores the resourceVersion of that list. */
    record BeginCopy(Pod server, ObjectKey source) implements PvcAction {
        @Override
        public PvcPlan apply(PvcPlan plan, Context<?> context) {
            Client.Snapshot pods = context.client().snapshot(Pod.KIND, Selection.in(source.namespace()), PodUsage.TRIM);
            PodUsage.requireNoWriter(
                    source, pods.objects().stream().map(Pod::new).toList());
            CopyStart start = new CopyStart(server.metadata().uid(), pods.version());
            return plan.reporting(
                    report -> report.with(COPY_START, start.toString()).with(EQUIPPED_SOURCE_POD, null));
        }
    }

    /** Creates a pod's Secret or ConfigMap, and stores the pod's UID in the annotation {@code receipt}. */
    record CreatePodConfig(Pod pod, Metadata metadata, String receipt, PodConfig config) implements PvcAction {
        /** How soon to try again while the garbage collector has yet to delete an earlier pod's. */
        private static final Duration COLLECTION = Duration.ofSeconds(5);

        @Override
        public PvcPlan apply(PvcPlan plan, Context<?> context) {
            try {
                config.create(metadata.withOwner(OwnerReference.controlling(Pod.KIND, pod.metadata())), context);
                return plan.reporting(
                        report -> report.with(receipt, pod.metadata().uid()));
            } catch (ApiException e) {
                // The controller may not read Secrets, so it cannot tell whose the existing one is.
                if (e.is(RefusedException.Reason.ALREADY_EXISTS)) {
                    return plan.recheckingIn(COLLECTION);
                }
                throw Waiting.refused(CdiReasons.STARTING_POD_FAILED, e).exception();
            }
        }
    }

    /** What {@link CreatePodConfig} creates. */
    sealed interface PodConfig {
        void create(Metadata metadata, Context<?> context);
    }

    /** A Secret with a new certificate and, unless it is empty, the bundle that the pod is to trust. */
    record Credentials(Certifier certifier, Certifier.Request request, String trusted) implements PodConfig {
        @Override
        public void create(Metadata metadata, Context<?> context) {
            Certifier.Issued issued = certifier.issue(request, context.now());
            V1Secret secret = new V1Secret()
                    .metadata(Codec.decode(metadata.json(), V1ObjectMeta.class))
                    .putDataItem("tls.crt", issued.certificates().getBytes(UTF_8))
                    .putDataItem("tls.key", issued.key().getBytes(UTF_8));
            context.client()
                    .create(
                            Kinds.SECRET,
                            trusted.isEmpty() ? secret : secret.putDataItem("ca.crt", trusted.getBytes(UTF_8)));
        }
    }

    /** A ConfigMap with this data. */
    record Files(Map<String, String> data) implements PodConfig {
        @Override
        public void create(Metadata metadata, Context<?> context) {
            context.client().create(ConfigMap.KIND, new ConfigMap(metadata, data));
        }
    }
}
