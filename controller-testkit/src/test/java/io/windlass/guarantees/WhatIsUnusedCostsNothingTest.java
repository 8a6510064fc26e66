package io.windlass.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.windlass.cache.Informer;
import io.windlass.client.RefusedException;
import io.windlass.client.Request;
import io.windlass.client.Verb;
import io.windlass.controller.Manager;
import io.windlass.controller.ManagerBuilder;
import io.windlass.controller.Result;
import io.windlass.health.CacheHealth;
import io.windlass.health.ControllerHealth;
import io.windlass.resource.Kinds;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.Selector;
import io.windlass.time.Cancellable;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WhatIsUnusedCostsNothingTest extends OnAFakeCluster {
    private final List<Integer> configMapsSeen = new ArrayList<>();

    private Manager startLazy(ManagerBuilder builder) {
        Manager manager = builder.build();
        manager.controller(Widget.KIND).lazy(Kinds.CONFIG_MAP).reconcile((widget, context) -> {
            configMapsSeen.add(context.list(Kinds.CONFIG_MAP).size());
            return Result.done();
        });
        manager.start();
        pass(1);
        return manager;
    }

    private void putConfigMap(String name) {
        cluster.put(
                Kinds.CONFIG_MAP,
                new V1ConfigMap()
                        .metadata(new V1ObjectMeta().namespace("default").name(name)));
    }

    @Test
    void aLazyKindIsNotAskedForUntilTheFirstObject() {
        putConfigMap("old");

        Manager manager = startLazy(
                managerOver(network).leadership(electorOver(network, "first").build()));
        pass(600);

        assertThat(network.requests).extracting(Request::type).doesNotContain(Kinds.CONFIG_MAP.resource());
        assertThat(manager.health().caches()).extracting(CacheHealth::kind).containsExactly(Widget.KIND.toString());
        assertThat(manager.health().controllers()).singleElement().matches(ControllerHealth::running);

        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(1);

        assertThat(configMapsSeen).isNotEmpty().containsOnly(1);
        assertThat(manager.health().caches()).hasSize(2);
    }

    @Test
    void anObjectThatIsThereAtTheStartWaitsForTheLazyKind() {
        putConfigMap("old");
        cluster.put(Widget.KIND, Widget.named("a", 1));

        startLazy(managerOver(network));

        assertThat(configMapsSeen).isNotEmpty().containsOnly(1);
    }

    @Test
    void nothingIsReconciledWhileTheLazyKindCannotBeListed() {
        putConfigMap("old");
        Manager manager = startLazy(managerOver(network));
        Cancellable outage = cluster.onRequest(request -> {
            if (request.verb() == Verb.LIST && request.type().equals(Kinds.CONFIG_MAP.resource())) {
                throw new RefusedException(request, RefusedException.Reason.UNREACHABLE, "an outage", null);
            }
        });

        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(60);
        assertThat(configMapsSeen).isEmpty();
        assertThat(manager.health().missingKinds()).containsExactly("configmaps");

        outage.cancel();
        pass(10);
        assertThat(configMapsSeen).isNotEmpty().containsOnly(1);
    }

    @Test
    void aMissingRightToALazyKindHoldsItsControllerAndStopsNothingElse() {
        Manager manager = startLazy(managerOver(network));
        network.refuse(Kinds.CONFIG_MAP, 403);

        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(600);
        assertThat(manager.stopped()).isNotDone();
        assertThat(configMapsSeen).isEmpty();

        network.beforeRequest = request -> {};
        pass(10);
        assertThat(configMapsSeen).isNotEmpty();
    }

    @Test
    void askingForALazyCacheByNameStartsIt() {
        putConfigMap("old");
        Manager manager = startLazy(managerOver(network));

        Informer configMaps = manager.informer(Kinds.CONFIG_MAP);
        pass(1);

        assertThat(configMaps.store().size()).isOne();
    }

    @Test
    void aLazyKindDoesNotHoldBackWhenGoneInNamespacesChosenByLabel() {
        cluster.load("""
                {apiVersion: v1, kind: Namespace, metadata: {name: left, labels: {managed: 'yes'}}}
                ---
                {apiVersion: v1, kind: Secret, metadata: {namespace: left, name: orphan}}""");
        List<ObjectKey> swept = new ArrayList<>();
        Manager manager = managerOver(network)
                .caches(cache -> cache.inNamespacesLabelled(Selector.parse("managed")))
                .build();
        manager.controller(Widget.KIND)
                .lazy(Kinds.CONFIG_MAP)
                .watches(Kinds.SECRET.raw(), (secret, caches) -> List.of(ObjectKey.of(secret)))
                .whenGone((key, context) -> {
                    swept.add(key);
                    return Result.done();
                })
                .reconcile((widget, context) -> Result.done());

        manager.start();
        pass(1);

        assertThat(swept).contains(ObjectKey.of("left", "orphan"));
    }

    @Test
    void anotherControllerThatNeedsTheKindGetsItAtOnce() {
        putConfigMap("old");
        Manager manager = managerOver(network).build();
        manager.controller(Widget.KIND).lazy(Kinds.CONFIG_MAP).reconcile((widget, context) -> Result.done());
        manager.controller(Kinds.SECRET).reads(Kinds.CONFIG_MAP).reconcile((secret, context) -> Result.done());

        manager.start();
        pass(1);

        assertThat(manager.caches().list(Kinds.CONFIG_MAP)).hasSize(1);
    }

    @Test
    void aControllerWithoutObjectsRunsNoMapper() {
        List<String> mapped = new ArrayList<>();
        Manager manager = managerOver(network).build();
        manager.controller(Widget.KIND)
                .watches(Kinds.CONFIG_MAP, (map, caches) -> {
                    mapped.add(map.getMetadata().getName());
                    return List.of();
                })
                .reconcile((widget, context) -> Result.done());
        manager.start();
        pass(1);

        putConfigMap("before");
        pass(1);
        cluster.put(Widget.KIND, Widget.named("a", 1));
        pass(1);
        putConfigMap("after");
        pass(1);

        assertThat(mapped).containsExactly("after");
    }

    @Test
    void aReplicaThatWinsAtOnceListsEachKindOnce() {
        cluster.put(Widget.KIND, Widget.named("a", 1));

        start(managerOver(network).leadership(electorOver(network, "first").build()), (widget, context) -> {
            configMapsSeen.add(0);
            return Result.done();
        });
        pass(1);

        assertThat(configMapsSeen).isNotEmpty();
        assertThat(network.sent(Verb.LIST, Widget.KIND)).hasSize(1);
    }
}
