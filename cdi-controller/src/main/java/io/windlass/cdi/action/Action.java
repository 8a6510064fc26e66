package io.windlass.cdi.action;

import io.kubernetes.client.openapi.models.V1SubjectAccessReview;
import io.windlass.client.ApiException;
import io.windlass.client.DeleteOptions;
import io.windlass.client.RefusedException;
import io.windlass.client.RefusedException.Reason;
import io.windlass.controller.Blocked;
import io.windlass.controller.BlockedException;
import io.windlass.controller.Context;
import io.windlass.events.Event;
import io.windlass.kubevirt.cdi.CdiReasons;
import io.windlass.kubevirt.k8s.Pvc;
import io.windlass.resource.Kind;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** One request to the API server that a decision asks for. */
public sealed interface Action {
    void apply(Context<?> context);

    /** Returns the reason under which the server's refusal is shown. */
    default String failureReason(ApiException failure) {
        return CdiReasons.WRITE_REFUSED;
    }

    /**
     * Applies the actions in order until one is refused, and returns that refusal. A time-out or a conflict is thrown.
     */
    static Optional<Blocked> attempt(List<? extends Action> actions, Context<?> context) {
        for (Action action : actions) {
            try {
                action.apply(context);
            } catch (BlockedException e) {
                return Optional.of(e.blocked());
            } catch (ApiException e) {
                // An object that was deleted since it was observed is a race. Only for a create does 404 mean a missing
                // namespace or CRD.
                if (e.is(Reason.NOT_FOUND) && !(action instanceof Creation)) {
                    throw e;
                }
                return Optional.of(Waiting.refused(action.failureReason(e), e));
            }
        }
        return Optional.empty();
    }

    /** An action that sends a create. */
    sealed interface Creation extends Action {}

    record Create<T>(Kind<T> kind, T object, String reason) implements Creation {
        @Override
        public void apply(Context<?> context) {
            context.create(kind, object);
        }

        @Override
        public String failureReason(ApiException failure) {
            return reason;
        }
    }

    /** Creates the PVC of a DataVolume. virtctl and KubeVirt act on these reasons. */
    record CreateDataVolumePvc(Pvc pvc, Optional<Event> notice) implements Creation {
        @Override
        public void apply(Context<?> context) {
            Pvc created = context.create(Pvc.KIND, pvc);
            notice.ifPresent(event -> {
                context.record(event);
                context.record(Pvc.KIND, created, event);
            });
        }

        @Override
        public String failureReason(ApiException failure) {
            if (failure.is(Reason.INVALID)) {
                return CdiReasons.CLAIM_NOT_VALID;
            }
            return failure.is(Reason.ALREADY_EXISTS) ? CdiReasons.RESOURCE_EXISTS : CdiReasons.CREATING_CLAIM_FAILED;
        }
    }

    /** Creates an object of a kind that the controller's account may list but not get. */
    record CreateIfAbsent<T>(Kind<T> kind, T object) implements Creation {
        @Override
        public void apply(Context<?> context) {
            try {
                context.client().create(kind, object);
            } catch (RefusedException e) {
                if (!e.is(Reason.ALREADY_EXISTS)) {
                    throw e;
                }
            }
        }
    }

    /** Asks whether the object would be admitted, and stores nothing. */
    record DryRunCreate<T>(Kind<T> kind, T object) implements Creation {
        @Override
        public void apply(Context<?> context) {
            context.client().dryRun().create(kind, object);
        }
    }

    /** Blocks unless the API server still has this very object. Its cache may lag behind those of its children. */
    record RequireLive(Kind<?> kind, Metadata object) implements Action {
        @Override
        public void apply(Context<?> context) {
            if (context.client()
                    .get(kind.raw(), object.key())
                    .map(Metadata::of)
                    .filter(live -> live.uid().equals(object.uid()) && !live.isDeleting())
                    .isEmpty()) {
                throw Blocked.of(
                                CdiReasons.MARKED_FOR_DELETION,
                                kind.resource().kind() + " " + object.key() + " has been deleted")
                        .exception();
            }
        }
    }

    /** Blocks unless at least one of the reviews is allowed. */
    record RequireAccess(List<V1SubjectAccessReview> anyOf, Blocked denial) implements Action {
        @Override
        public void apply(Context<?> context) {
            if (anyOf.stream()
                    .map(review -> context.client()
                            .create(Kinds.SUBJECT_ACCESS_REVIEW, review)
                            .getStatus())
                    .noneMatch(status -> status != null && Boolean.TRUE.equals(status.getAllowed()))) {
                throw denial.exception();
            }
        }
    }

    record Delete<T>(Kind<T> kind, T object) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.delete(kind, object);
        }
    }

    /** Deletes an object, on condition of its observed resourceVersion. */
    record DeleteUnchanged<T>(Kind<T> kind, T object) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.delete(
                    kind,
                    object,
                    DeleteOptions.STANDARD.ifVersion(Metadata.of(object).resourceVersion()));
        }
    }

    /** Does what {@link DeleteUnchanged} does, and has the garbage collector take its reference off its children. */
    record DeleteOrphaning<T>(Kind<T> kind, T object) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.delete(
                    kind,
                    object,
                    DeleteOptions.STANDARD
                            .ifVersion(Metadata.of(object).resourceVersion())
                            .propagating(DeleteOptions.Propagation.ORPHAN));
        }
    }

    /** Sets an object's metadata, on condition of its observed resourceVersion. */
    record SetMetadata<T>(Kind<T> kind, T object, Metadata metadata) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.updateMetadata(kind, object, stored -> metadata);
        }
    }

    /** Patches an object, on condition of its observed resourceVersion. */
    record Update<T>(Kind<T> kind, T object, UnaryOperator<T> edit) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.update(kind, object, edit);
        }
    }

    /** Does what {@link Update} does with a PUT, for the kinds that the controller's account may not patch. */
    record Replace<T>(Kind<T> kind, T object, UnaryOperator<T> edit) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.replace(kind, object, edit);
        }
    }

    /** Records an event on the reconciled object. */
    record Announce(Event event) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.record(event);
        }
    }

    /** Makes the reconciled object the controller of an orphan. */
    record Adopt<T>(Kind<T> kind, T orphan) implements Action {
        @Override
        public void apply(Context<?> context) {
            context.adopt(kind, orphan);
        }
    }
}
