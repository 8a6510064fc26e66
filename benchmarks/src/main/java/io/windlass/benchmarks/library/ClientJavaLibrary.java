package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;

import io.kubernetes.client.common.KubernetesListObject;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.extended.controller.Controller;
import io.kubernetes.client.extended.controller.builder.ControllerBuilder;
import io.kubernetes.client.extended.controller.reconciler.Request;
import io.kubernetes.client.extended.controller.reconciler.Result;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.kubernetes.client.informer.SharedInformerFactory;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ConfigMapList;
import io.kubernetes.client.openapi.models.V1ListMeta;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodList;
import io.kubernetes.client.util.ClientBuilder;
import io.kubernetes.client.util.generic.GenericKubernetesApi;
import io.kubernetes.client.util.wait.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;

/** client-java-extended. */
final class ClientJavaLibrary implements Library {
    /** Gson fills the fields. */
    static final class Parent implements KubernetesObject {
        private String apiVersion = "";
        private String kind = "";
        private V1ObjectMeta metadata = new V1ObjectMeta();
        private Map<String, String> spec = Map.of();
        private Map<String, Boolean> status = Map.of();

        @Override
        public V1ObjectMeta getMetadata() {
            return metadata;
        }

        @Override
        public String getApiVersion() {
            return apiVersion;
        }

        @Override
        public String getKind() {
            return kind;
        }
    }

    static final class ParentList implements KubernetesListObject {
        private V1ListMeta metadata = new V1ListMeta();
        private List<Parent> items = List.of();

        @Override
        public V1ListMeta getMetadata() {
            return metadata;
        }

        @Override
        public List<Parent> getItems() {
            return items;
        }

        @Override
        public String getApiVersion() {
            return "bench.example.com/v1";
        }

        @Override
        public String getKind() {
            return "ParentList";
        }
    }

    @Override
    public void reconcileParents(String namespace) throws IOException {
        ApiClient client = ClientBuilder.standard().build();
        var parentApi = new GenericKubernetesApi<>(
                Parent.class, ParentList.class, "bench.example.com", "v1", "parents", client);
        var childApi =
                new GenericKubernetesApi<>(V1ConfigMap.class, V1ConfigMapList.class, "", "v1", "configmaps", client);
        SharedInformerFactory informers = new SharedInformerFactory(client);
        SharedIndexInformer<Parent> parents = informers.sharedIndexInformerFor(parentApi, Parent.class, 0, namespace);
        SharedIndexInformer<V1ConfigMap> children =
                informers.sharedIndexInformerFor(childApi, V1ConfigMap.class, 0, namespace);
        Controller controller = ControllerBuilder.defaultBuilder(informers)
                .watch(queue -> ControllerBuilder.controllerWatchBuilder(Parent.class, queue)
                        .build())
                .watch(queue -> ControllerBuilder.controllerWatchBuilder(V1ConfigMap.class, queue)
                        .build())
                .withReadyFunc(() -> parents.hasSynced() && children.hasSynced())
                .withWorkerCount(WORKERS)
                .withReconciler(request -> {
                    Parent parent = parents.getIndexer().getByKey(keyOf(request));
                    if (parent == null) {
                        return new Result(false);
                    }
                    V1ConfigMap child = children.getIndexer().getByKey(keyOf(request));
                    V1ConfigMap wanted = childOf(parent);
                    boolean stored = child == null
                            ? childApi.create(wanted).isSuccess()
                            : Objects.equals(child.getData(), wanted.getData())
                                    || childApi.update(wanted).isSuccess();
                    return new Result(!stored
                            || (parent.status.isEmpty()
                                    && !parentApi
                                            .updateStatus(parent, unused -> Map.of("ready", true))
                                            .isSuccess()));
                })
                .build();
        informers.startAllRegisteredInformers();
        new Thread(controller).start();
    }

    private static String keyOf(Request request) {
        return request.getNamespace() + "/" + request.getName();
    }

    private static V1ConfigMap childOf(Parent parent) {
        V1ObjectMeta owner = parent.metadata;
        V1OwnerReference reference = new V1OwnerReference()
                .apiVersion("bench.example.com/v1")
                .kind("Parent")
                .name(owner.getName())
                .uid(owner.getUid())
                .controller(true);
        return new V1ConfigMap()
                .metadata(new V1ObjectMeta()
                        .namespace(owner.getNamespace())
                        .name(owner.getName())
                        .addOwnerReferencesItem(reference))
                .data(parent.spec);
    }

    @Override
    public IntSupplier cachePods(String namespace) throws IOException {
        ApiClient client = ClientBuilder.standard().build();
        SharedInformerFactory informers = new SharedInformerFactory(client);
        SharedIndexInformer<V1Pod> pods = informers.sharedIndexInformerFor(
                new GenericKubernetesApi<>(V1Pod.class, V1PodList.class, "", "v1", "pods", client),
                V1Pod.class,
                0,
                namespace);
        informers.startAllRegisteredInformers();
        checkState(
                Wait.poll(Duration.ofMillis(100), Duration.ofMinutes(10), pods::hasSynced), "the pods were not listed");
        return () -> pods.getIndexer().listKeys().size();
    }
}
