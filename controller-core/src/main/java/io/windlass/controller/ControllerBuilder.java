package io.windlass.controller;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.cache.Index;
import io.windlass.json.JsonObject;
import io.windlass.resource.Kind;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.ResourceType;
import io.windlass.resource.Selector;
import io.windlass.rights.Rights;
import io.windlass.stability.Experimental;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Declares a controller: what it reads, what wakes it, and what it does. {@link #reconcile} ends the declaration.
 * Not thread-safe.
 *
 * @param <T> the type of the objects that it reconciles
 */
public final class ControllerBuilder<T> {
    private final Kind<T> kind;
    private final Function<Definition<T>, Controller> register;
    private final UnaryOperator<String> uniqueIndexName;
    private final Map<ResourceType, Kind<?>> kinds = new LinkedHashMap<>();
    private final Set<ResourceType> owned = new HashSet<>();
    private final Set<ResourceType> optional = new HashSet<>();
    private final Set<ResourceType> lazy = new HashSet<>();
    private final List<Index<?>> indexes = new ArrayList<>();
    private final List<Definition.Trigger<?>> triggers = new ArrayList<>();
    private final List<Definition.Poll> polls = new ArrayList<>();
    private final Map<ResourceType, BiPredicate<JsonObject, JsonObject>> filters = new HashMap<>();
    private final Map<ResourceType, Predicate<JsonObject>> ignoredWhenNew = new HashMap<>();
    private String name;
    private int workers;
    private Duration batchPeriod = Duration.ZERO;
    private String finalizer = "";
    private @Nullable Reconciler<T> deleting;
    private @Nullable Reconciler<ObjectKey> gone;
    private @Nullable ErrorHandler<T> failed;
    private Optional<Predecessor> predecessor = Optional.empty();
    private Rights needs = Rights.NONE;

    ControllerBuilder(
            Kind<T> kind,
            int workers,
            Function<Definition<T>, Controller> register,
            UnaryOperator<String> uniqueIndexName) {
        this.kind = kind;
        this.workers = workers;
        this.register = register;
        this.uniqueIndexName = uniqueIndexName;
        this.name = kind.resource().kind().toLowerCase(Locale.ROOT) + "-controller";
        kinds.put(kind.resource(), kind);
    }

    /**
     * Names the controller in logs, metrics and events, and as a field manager. The default is
     * {@code <kind>-controller}.
     */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> named(String controllerName) {
        checkArgument(!controllerName.isBlank(), "a controller's name must not be blank");
        this.name = controllerName;
        return this;
    }

    /** Sets how many keys are reconciled at once. The default is the manager's. */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> workers(int count) {
        checkArgument(count > 0, "a controller needs at least one worker, not %s", count);
        this.workers = count;
        return this;
    }

    /**
     * Lets a change of another kind wait this long, so that those which follow it share one reconcile. It is for an
     * owner of many children, each of whose changes would cause a pass over all. A change of its own kind never waits.
     */
    @Experimental
    @CanIgnoreReturnValue
    public ControllerBuilder<T> batchesChanges(Duration period) {
        checkArgument(!period.isNegative(), "the period of a batch must not be negative, but is %s", period);
        this.batchPeriod = period;
        return this;
    }

    /** Declares a kind of child. Those that the context makes get their owner set, and a change to one wakes it. */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> owns(Kind<?> child) {
        owned.add(child.resource());
        return watches(child.raw(), (object, caches) -> {
            Metadata metadata = Metadata.of(object);
            String namespace = kind.resource().namespaced() ? metadata.namespace() : "";
            return metadata.controller()
                    .filter(owner -> owner.is(kind))
                    .map(owner -> List.of(ObjectKey.of(namespace, owner.name())))
                    .orElse(List.of());
        });
    }

    /**
     * Does what {@link #owns} does, and wakes each owner whose selector matches an orphan. See {@link Context#claim}.
     *
     * @param selectorOf depends only on the owner, since owners are indexed by it
     */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> adopts(Kind<?> child, Function<T, Selector> selectorOf) {
        Adoption<T> adoption = new Adoption<>(uniqueIndexName.apply("adopters of " + child), kind, selectorOf);
        return owns(child).index(adoption.owners()).watches(child.raw(), adoption::ownersFor);
    }

    /** Declares a kind whose changes wake the keys that the mapper names. */
    @CanIgnoreReturnValue
    public <R> ControllerBuilder<T> watches(Kind<R> other, Mapper<R> mapper) {
        triggers.add(new Definition.Trigger<>(other, mapper));
        return reads(other);
    }

    /**
     * Declares a kind whose objects this controller's name, such as the Secrets that a spec refers to. A change to one
     * wakes those that name it, and so does its arrival.
     *
     * @param names gives the names, in the object's own namespace unless {@code other} is cluster-scoped. It depends
     *     only on the object
     * @throws IllegalArgumentException if {@code other} is namespaced and the controller's kind is not
     */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> references(Kind<?> other, Function<? super T, ? extends Collection<String>> names) {
        checkArgument(
                kind.resource().namespaced() || !other.resource().namespaced(),
                "%s have no namespace to find %s in: use an index and watches",
                kind,
                other);
        Index<JsonObject> users = new Index<>(kind.raw(), uniqueIndexName.apply("users of " + other), user -> {
            String namespace = other.resource().namespaced() ? Metadata.of(user).namespace() : "";
            return names.apply(kind.decode(user)).stream()
                    .map(used -> ObjectKey.of(namespace, used).toString())
                    .toList();
        });
        return index(users)
                .watches(
                        other.raw(),
                        (used, caches) -> caches
                                .byIndex(users, ObjectKey.of(used).toString())
                                .stream()
                                .map(ObjectKey::of)
                                .toList());
    }

    /**
     * Asks something outside the cluster for keys when the controller starts and then after each period, and wakes
     * them. With {@link #whenGone}, that sweeps up what has outlived its object.
     *
     * @param keys called only while the controller runs. It may block, and what it throws is logged
     */
    @Experimental
    @CanIgnoreReturnValue
    public ControllerBuilder<T> polls(Duration period, Callable<? extends Collection<ObjectKey>> keys) {
        checkArgument(period.toMillis() > 0, "the period of a poll must be positive, not %s", period);
        polls.add(new Definition.Poll(period, keys));
        return this;
    }

    /** Declares a kind that is read from its cache, and whose changes wake nothing. */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> reads(Kind<?> other) {
        kinds.putIfAbsent(other.resource(), other);
        return this;
    }

    /** Lets the controller run while the server lacks this kind, which then reads as empty. Otherwise it waits. */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> optional(Kind<?> other) {
        checkArgument(
                !other.resource().equals(kind.resource()), "a controller's own kind, %s, cannot be optional", kind);
        optional.add(other.resource());
        return reads(other);
    }

    /**
     * Declares a kind that is neither listed nor watched until the controller's own kind has its first object, unless
     * another controller needs it sooner. The reconciler always sees it whole. Until then it reads as empty to mappers
     * and to {@link #whenGone}, and a missing right to read it goes unnoticed. After that, such a right
     * holds up this controller and does not stop the manager.
     */
    @Experimental
    @CanIgnoreReturnValue
    public ControllerBuilder<T> lazy(Kind<?> other) {
        checkArgument(!other.resource().equals(kind.resource()), "a controller's own kind, %s, cannot be lazy", kind);
        lazy.add(other.resource());
        return reads(other);
    }

    /** Declares an index, and the kind that it is on. */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> index(Index<?> index) {
        indexes.add(index);
        return reads(index.kind());
    }

    /**
     * Lets an update of this kind wake keys only if it changes what {@code relevant} takes from the object. Additions,
     * deletions and resyncs are not filtered. Values are compared with {@code equals}, and arrays by their contents.
     */
    @CanIgnoreReturnValue
    public <R> ControllerBuilder<T> wakesOnlyFor(Kind<R> changed, Function<R, ?> relevant) {
        checkState(!filters.containsKey(changed.resource()), "wakesOnlyFor was already set for %s", changed);
        filters.put(
                changed.resource(),
                (before, after) ->
                        !Contents.same(relevant.apply(changed.decode(before)), relevant.apply(changed.decode(after))));
        return reads(changed);
    }

    /**
     * Lets the arrival of an object that passes the test wake nothing. After an outage a cache first sees an object in
     * any state, so test for a state in which this controller has nothing to do.
     */
    @Experimental
    @CanIgnoreReturnValue
    public <R> ControllerBuilder<T> ignoresNew(Kind<R> added, Predicate<R> hasNoWork) {
        checkState(!ignoredWhenNew.containsKey(added.resource()), "ignoresNew was already set for %s", added);
        ignoredWhenNew.put(added.resource(), object -> hasNoWork.test(added.decode(object)));
        return reads(added);
    }

    /**
     * Keeps a finalizer on every object, stored before its first reconcile. Once the object is deleted, {@code cleanup}
     * is called in the reconciler's place, until it returns {@link Result#done} and the finalizer is removed.
     *
     * @param finalizerName such as {@code example.com/bucket}
     */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> finalizer(String finalizerName, Reconciler<T> cleanup) {
        checkArgument(!finalizerName.isBlank(), "a finalizer's name must not be blank");
        whenDeleting(cleanup);
        this.finalizer = finalizerName;
        return this;
    }

    /** Sets what is called for an object that is being deleted, for controllers that keep finalizers themselves. */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> whenDeleting(Reconciler<T> handler) {
        checkState(deleting == null, "only one of finalizer and whenDeleting can be set, once");
        this.deleting = handler;
        return this;
    }

    /**
     * Sets what is called when a key is woken and its object does not exist. A deletion while this process is down
     * wakes nothing unless a watched object still maps to the key, so clean up with a finalizer where you can.
     *
     * <p>Keys in a namespace that the cache does not cover are passed over. An object that a label or field selector
     * leaves out does read as gone.
     */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> whenGone(Reconciler<ObjectKey> handler) {
        checkState(gone == null, "whenGone was already set");
        this.gone = handler;
        return this;
    }

    /**
     * Sets what is called when the reconciler or the cleanup throws. The failure is still logged and retried, and
     * recorded as an event unless the reconcile or the handler has recorded a warning.
     */
    @CanIgnoreReturnValue
    public ControllerBuilder<T> onError(ErrorHandler<T> handler) {
        checkState(failed == null, "onError was already set");
        this.failed = handler;
        return this;
    }

    /**
     * Declares rights that do not follow from the kinds that it reads and owns, for {@link Manager#rights}. They are
     * confined to the namespaces that its own kind is cached in, unless they name one.
     */
    @Experimental
    @CanIgnoreReturnValue
    public ControllerBuilder<T> needs(Rights rights) {
        this.needs = needs.plus(rights);
        return this;
    }

    /**
     * Takes over the objects of another operator, and makes no child again.
     *
     * <ul>
     *   <li>A child of an owned kind that names its only owner without {@code controller: true} is adopted before the
     *       reconciler runs.
     *   <li>Writes use the predecessor's field manager, so an apply removes the fields that only the predecessor set.
     *   <li>The predecessor's finalizers are swapped for this controller's in one write. On an object that is already
     *       being deleted, they are removed after the cleanup.
     * </ul>
     */
    @Experimental
    @CanIgnoreReturnValue
    public ControllerBuilder<T> takesOverFrom(Predecessor other) {
        checkState(predecessor.isEmpty(), "takesOverFrom was already set");
        this.predecessor = Optional.of(other);
        return this;
    }

    /** Sets what is called for each object that is not being deleted, and adds the controller to its manager. */
    @CanIgnoreReturnValue
    public Controller reconcile(Reconciler<T> reconciler) {
        return register.apply(new Definition<>(
                name,
                kind,
                workers,
                batchPeriod,
                ImmutableMap.copyOf(kinds),
                Set.copyOf(owned),
                Set.copyOf(optional),
                Set.copyOf(lazy),
                List.copyOf(indexes),
                List.copyOf(triggers),
                List.copyOf(polls),
                Map.copyOf(filters),
                Map.copyOf(ignoredWhenNew),
                needs,
                predecessor,
                new Definition.Handlers<>(reconciler, finalizer, deleting, gone, failed)));
    }
}
