package io.windlass.benchmarks.library;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.informer.InformerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceUtils;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDKubernetesDependentResource;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.KubernetesDependentResourceConfigBuilder;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Java Operator SDK, with a standalone dependent resource, which spares it a workflow's threads. */
public final class OperatorSdkLibrary implements Library {
    OperatorSdkLibrary() {}

    /** The parent's spec. */
    public record Spec(String value) {}

    /** The parent's status. */
    public record Status(String run) {}

    /** The parent. */
    @Group("bench.example.com")
    @Version("v1")
    public static final class Parent extends CustomResource<Spec, Status> implements Namespaced {
        private static final long serialVersionUID = 1L;
    }

    private static final class Child extends CRUDKubernetesDependentResource<ConfigMap, Parent> {
        private final String run;

        Child(String run) {
            super(ConfigMap.class);
            this.run = run;
            configureWith(new KubernetesDependentResourceConfigBuilder<ConfigMap>()
                    .withKubernetesDependentInformerConfig(InformerConfiguration.builder(ConfigMap.class)
                            .withNamespacesInheritedFromController()
                            .withLabelSelector(RUN_LABEL + "=" + run)
                            .build())
                    .build());
        }

        @Override
        protected ConfigMap desired(Parent parent, Context<Parent> context) {
            return new ConfigMapBuilder()
                    .withMetadata(nameOf(parent)
                            .withName(parent.getMetadata().getName() + "-" + run)
                            .addToLabels(RUN_LABEL, run)
                            .build())
                    .addToData("value", parent.getSpec().value())
                    .build();
        }
    }

    private record Converging(Child child, Status wanted) implements Reconciler<Parent> {
        @Override
        public List<EventSource<?, Parent>> prepareEventSources(EventSourceContext<Parent> context) {
            return EventSourceUtils.dependentEventSources(context, child);
        }

        @Override
        public UpdateControl<Parent> reconcile(Parent parent, Context<Parent> context) {
            child.reconcile(parent, context);
            if (wanted.equals(parent.getStatus())) {
                return UpdateControl.noUpdate();
            }
            Parent patch = new Parent();
            patch.setMetadata(nameOf(parent).build());
            patch.setStatus(wanted);
            return UpdateControl.patchStatus(patch);
        }
    }

    private record Visiting(Consumer<String> visitor) implements Reconciler<Parent> {
        @Override
        public UpdateControl<Parent> reconcile(Parent parent, Context<Parent> context) {
            visitor.accept(parent.getMetadata().getName());
            return UpdateControl.noUpdate();
        }
    }

    private static ObjectMetaBuilder nameOf(Parent parent) {
        return new ObjectMetaBuilder()
                .withName(parent.getMetadata().getName())
                .withNamespace(parent.getMetadata().getNamespace());
    }

    @Override
    public void convergeParents(String namespace, String run) {
        start(namespace, new Converging(new Child(run), new Status(run)));
    }

    @Override
    public void visitParents(String namespace, Consumer<String> visitor) {
        start(namespace, new Visiting(visitor));
    }

    private static void start(String namespace, Reconciler<Parent> reconciler) {
        Operator operator = new Operator(settings -> settings.withConcurrentReconciliationThreads(WORKERS));
        operator.register(reconciler, settings -> settings.settingNamespace(namespace));
        operator.start();
    }

    /** This is the informer that the SDK's event sources wrap. */
    @Override
    public IntSupplier cachePods(String namespace) {
        ItemStore<Pod> store = new BasicItemStore<>(Cache::metaNamespaceKeyFunc) {
            @Override
            public Pod put(String key, Pod pod) {
                pod.getMetadata().setManagedFields(List.of());
                return super.put(key, pod);
            }
        };
        new KubernetesClientBuilder()
                .build()
                .pods()
                .inNamespace(namespace)
                .withLimit(500L)
                .runnableInformer(0)
                .itemStore(store)
                .run();
        return store::size;
    }
}
