package io.windlass.cdi.populator;

import static io.windlass.kubevirt.cdi.CdiAnnotations.PRIME_PVC;

import io.windlass.cdi.pvc.PvcAction;
import io.windlass.cdi.pvc.PvcFeature;
import io.windlass.cdi.pvc.PvcFeature.Population;
import io.windlass.cdi.pvc.PvcMappers;
import io.windlass.cdi.pvc.PvcObservation;
import io.windlass.cdi.pvc.PvcPlan;
import io.windlass.cdi.pvc.PvcReport;
import io.windlass.cdi.storage.ObservedPvc;
import io.windlass.cdi.storage.PopulationMethod;
import io.windlass.cdi.worker.WorkerNames;
import io.windlass.controller.Context;
import io.windlass.controller.ControllerBuilder;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import java.util.Optional;

/**
 * Serves a PVC that names an import, upload, oVirt or OpenStack source. Its prime PVC is then filled like any other.
 */
public final class PrimeFeature implements PvcFeature {
    @Override
    public void declare(ControllerBuilder<Pvc> builder) {
        PopulatorSource.KINDS.forEach(kind -> builder.optional(kind)
                .watches(
                        kind.raw(),
                        (source, caches) -> PvcMappers.populatedFrom(kind, ObjectKey.of(source), caches).stream()
                                .map(Pvc::key)
                                .toList()));
    }

    @Override
    public boolean handles(Pvc pvc) {
        return PopulationMethod.usesHandOver(pvc)
                && pvc.spec()
                        .source()
                        .filter(source -> PopulatorSource.KINDS.stream().anyMatch(source::is))
                        .isPresent();
    }

    @Override
    public Population observe(PvcObservation seen, Context<?> context) {
        Pvc target = seen.pvc();
        return new Observation(
                seen,
                new HandOver(seen, ObservedPvc.read(target.key().sibling(WorkerNames.prime(target)), context)),
                PopulatorSource.read(target, context));
    }

    private record Observation(PvcObservation seen, HandOver handOver, Optional<PopulatorSource> source)
            implements Population {
        @Override
        public Optional<PvcPlan> afterHandOver() {
            PopulationMethod method = PopulationMethod.of(seen.pvc()).orElseThrow();
            // The upload proxy would send a later upload to the prime PVC. After an import, its name stays as a record.
            String prime = method == PopulationMethod.UPLOAD ? null : WorkerNames.prime(seen.pvc());
            return handOver.handedPv()
                    .map(pv -> seen.pvc().isBound()
                            ? PvcPlan.of(handOver.success(method.noun() + " Complete")
                                            .with(PRIME_PVC, prime))
                                    .andAgain()
                            : PvcPlan.of(seen.report()));
        }

        @Override
        public PvcPlan plan() {
            return handOver.ifBoundElsewhere(report -> new PvcReport(request(report.metadata())))
                    .or(() -> handOver.temporary()
                            .map(prime -> handOver.follow(prime).reporting(this::namingPrime)))
                    .or(handOver::ifTooEarly)
                    .orElseGet(this::createPrime);
        }

        /**
         * The upload proxy and Forklift find the prime PVC here. Nobody needs that before it has a pod, so it waits for
         * the first other change.
         */
        private PvcReport namingPrime(PvcReport report) {
            return report.equals(seen.report()) ? report : report.with(PRIME_PVC, WorkerNames.prime(seen.pvc()));
        }

        private PvcPlan createPrime() {
            Metadata metadata = request(seen.settings().labelled(seen.child(WorkerNames.prime(seen.pvc()))));
            Pvc prime = handOver.temporaryFor(metadata, source.orElseThrow().populatorKind());
            return handOver.preparing(prime)
                    .doing(new PvcAction.CreatePvc(prime))
                    .andAgain();
        }

        private Metadata request(Metadata pvc) {
            return source.orElseThrow(() -> PopulatorSource.missing(seen.pvc()))
                    .requestOn(pvc, seen.pvc(), seen.installation());
        }
    }
}
