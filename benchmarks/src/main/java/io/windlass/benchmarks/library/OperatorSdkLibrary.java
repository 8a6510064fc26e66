package io.windlass.benchmarks.library;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.Workflow;
import io.javaoperatorsdk.operator.api.reconciler.dependent.Dependent;
import io.javaoperatorsdk.operator.processing.dependent.kubernetes.CRUDKubernetesDependentResource;
import java.util.function.IntSupplier;

/** Java Operator SDK, with a managed dependent resource. The SDK makes the nested classes by reflection. */
public final class OperatorSdkLibrary implements Library {
    OperatorSdkLibrary() {}

    /** The parent's spec. */
    public record Spec(String value) {}

    /** The parent's status. */
    public record Status(boolean ready) {}

    /** The parent. */
    @Group("bench.example.com")
    @Version("v1")
    public static final class Parent extends CustomResource<Spec, Status> implements Namespaced {
        private static final long serialVersionUID = 1L;
    }

    /** The child. */
    public static final class Child extends CRUDKubernetesDependentResource<ConfigMap, Parent> {
        @Override
        protected ConfigMap desired(Parent parent, Context<Parent> context) {
            return new ConfigMapBuilder()
                    .withMetadata(nameOf(parent).build())
                    .addToData("value", parent.getSpec().value())
                    .build();
        }
    }

    /** The reconciler. */
    @Workflow(dependents = @Dependent(type = Child.class))
    @ControllerConfiguration
    public static final class ParentReconciler implements Reconciler<Parent> {
        @Override
        public UpdateControl<Parent> reconcile(Parent parent, Context<Parent> context) {
            if (parent.getStatus() != null) {
                return UpdateControl.noUpdate();
            }
            Parent patch = new Parent();
            patch.setMetadata(nameOf(parent).build());
            patch.setStatus(new Status(true));
            return UpdateControl.patchStatus(patch);
        }
    }

    private static ObjectMetaBuilder nameOf(Parent parent) {
        return new ObjectMetaBuilder()
                .withName(parent.getMetadata().getName())
                .withNamespace(parent.getMetadata().getNamespace());
    }

    @Override
    public void reconcileParents(String namespace) {
        Operator operator = new Operator(settings -> settings.withConcurrentReconciliationThreads(WORKERS));
        operator.register(new ParentReconciler(), settings -> settings.settingNamespace(namespace));
        operator.start();
    }

    @Override
    public IntSupplier cachePods(String namespace) {
        SharedIndexInformer<Pod> informer = new KubernetesClientBuilder()
                .build()
                .pods()
                .inNamespace(namespace)
                .withLimit(500L)
                .inform();
        return () -> informer.getStore().listKeys().size();
    }
}
