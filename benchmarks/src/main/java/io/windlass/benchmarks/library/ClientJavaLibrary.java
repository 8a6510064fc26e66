package io.windlass.benchmarks.library;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.kubernetes.client.common.KubernetesListObject;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.extended.controller.Controller;
import io.kubernetes.client.extended.controller.builder.ControllerBuilder;
import io.kubernetes.client.extended.controller.builder.DefaultControllerBuilder;
import io.kubernetes.client.extended.controller.reconciler.Request;
import io.kubernetes.client.extended.controller.reconciler.Result;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.kubernetes.client.informer.SharedInformerFactory;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.apis.CoreV1Api;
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
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** client-java-extended. */
final class ClientJavaLibrary implements Library {
    /** Gson fills the fields. */
    static final class Parent implements KubernetesObject {
        private String apiVersion = "";
        private String kind = "";
        private V1ObjectMeta metadata = new V1ObjectMeta();
        private Map<String, String> spec = Map.of();
        private Map<String, String> status = Map.of();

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
    public void convergeParents(String namespace, String run) throws IOException {
        ApiClient client = ClientBuilder.standard().build();
        var parentApi = parentApi(client);
        var childApi =
                new GenericKubernetesApi<>(V1ConfigMap.class, V1ConfigMapList.class, "", "v1", "configmaps", client);
        SharedInformerFactory informers = new SharedInformerFactory(client);
        SharedIndexInformer<Parent> parents = informers.sharedIndexInformerFor(parentApi, Parent.class, 0, namespace);
        SharedIndexInformer<V1ConfigMap> children = informers.sharedIndexInformerFor(
                call -> new CoreV1Api(client)
                        .listNamespacedConfigMap(namespace)
                        .labelSelector(RUN_LABEL + "=" + run)
                        .resourceVersion(call.resourceVersion)
                        .timeoutSeconds(call.timeoutSeconds)
                        .watch(call.watch)
                        .buildCall(null),
                V1ConfigMap.class,
                V1ConfigMapList.class);
        Map<String, String> status = Map.of("run", run);
        Controller controller = controllerOf(informers)
                .watch(queue -> ControllerBuilder.controllerWatchBuilder(V1ConfigMap.class, queue)
                        .withWorkQueueKeyFunc(ClientJavaLibrary::ownerOf)
                        .build())
                .withReadyFunc(() -> parents.hasSynced() && children.hasSynced())
                .withReconciler(request -> {
                    Parent parent = parents.getIndexer().getByKey(keyOf(request));
                    if (parent == null) {
                        return new Result(false);
                    }
                    V1ConfigMap child = children.getIndexer().getByKey(keyOf(request) + "-" + run);
                    V1ConfigMap wanted = childOf(parent, run);
                    boolean stored = child == null
                            ? childApi.create(wanted).isSuccess()
                            : Objects.equals(child.getData(), wanted.getData())
                                    || childApi.update(wanted).isSuccess();
                    boolean reported = stored
                            && (status.equals(parent.status)
                                    || parentApi
                                            .updateStatus(parent, unused -> status)
                                            .isSuccess());
                    return new Result(!reported);
                })
                .build();
        informers.startAllRegisteredInformers();
        new Thread(controller).start();
    }

    @Override
    public void visitParents(String namespace, Consumer<String> visitor) throws IOException {
        ApiClient client = ClientBuilder.standard().build();
        SharedInformerFactory informers = new SharedInformerFactory(client);
        SharedIndexInformer<Parent> parents =
                informers.sharedIndexInformerFor(parentApi(client), Parent.class, 0, namespace);
        Controller controller = controllerOf(informers)
                .withReadyFunc(parents::hasSynced)
                .withReconciler(request -> {
                    visitor.accept(request.getName());
                    return new Result(false);
                })
                .build();
        informers.startAllRegisteredInformers();
        new Thread(controller).start();
    }

    private static GenericKubernetesApi<Parent, ParentList> parentApi(ApiClient client) {
        return new GenericKubernetesApi<>(Parent.class, ParentList.class, "bench.example.com", "v1", "parents", client);
    }

    private static DefaultControllerBuilder controllerOf(SharedInformerFactory informers) {
        return ControllerBuilder.defaultBuilder(informers)
                .watch(queue -> ControllerBuilder.controllerWatchBuilder(Parent.class, queue)
                        .build())
                .withWorkerCount(WORKERS);
    }

    private static String keyOf(Request request) {
        return request.getNamespace() + "/" + request.getName();
    }

    private static Request ownerOf(V1ConfigMap child) {
        V1ObjectMeta metadata = requireNonNull(child.getMetadata());
        return new Request(
                metadata.getNamespace(),
                requireNonNull(metadata.getOwnerReferences()).get(0).getName());
    }

    private static V1ConfigMap childOf(Parent parent, String run) {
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
                        .name(owner.getName() + "-" + run)
                        .putLabelsItem(RUN_LABEL, run)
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
        pods.setTransform(pod -> {
            pod.getMetadata().setManagedFields(null);
            return pod;
        });
        informers.startAllRegisteredInformers();
        checkState(
                Wait.poll(Duration.ofMillis(100), Duration.ofMinutes(10), pods::hasSynced), "the pods were not listed");
        return () -> pods.getIndexer().listKeys().size();
    }
}
