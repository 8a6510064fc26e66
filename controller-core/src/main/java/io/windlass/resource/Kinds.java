package io.windlass.resource;

import io.kubernetes.client.openapi.models.CoreV1Event;
import io.kubernetes.client.openapi.models.V1APIService;
import io.kubernetes.client.openapi.models.V1CSIDriver;
import io.kubernetes.client.openapi.models.V1ClusterRole;
import io.kubernetes.client.openapi.models.V1ClusterRoleBinding;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ControllerRevision;
import io.kubernetes.client.openapi.models.V1CronJob;
import io.kubernetes.client.openapi.models.V1CustomResourceDefinition;
import io.kubernetes.client.openapi.models.V1DaemonSet;
import io.kubernetes.client.openapi.models.V1Deployment;
import io.kubernetes.client.openapi.models.V1Endpoints;
import io.kubernetes.client.openapi.models.V1Ingress;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1Lease;
import io.kubernetes.client.openapi.models.V1MutatingWebhookConfiguration;
import io.kubernetes.client.openapi.models.V1Namespace;
import io.kubernetes.client.openapi.models.V1NetworkPolicy;
import io.kubernetes.client.openapi.models.V1Node;
import io.kubernetes.client.openapi.models.V1PersistentVolume;
import io.kubernetes.client.openapi.models.V1PersistentVolumeClaim;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodDisruptionBudget;
import io.kubernetes.client.openapi.models.V1PriorityClass;
import io.kubernetes.client.openapi.models.V1ReplicaSet;
import io.kubernetes.client.openapi.models.V1ResourceQuota;
import io.kubernetes.client.openapi.models.V1Role;
import io.kubernetes.client.openapi.models.V1RoleBinding;
import io.kubernetes.client.openapi.models.V1Secret;
import io.kubernetes.client.openapi.models.V1Service;
import io.kubernetes.client.openapi.models.V1ServiceAccount;
import io.kubernetes.client.openapi.models.V1StatefulSet;
import io.kubernetes.client.openapi.models.V1StorageClass;
import io.kubernetes.client.openapi.models.V1SubjectAccessReview;
import io.kubernetes.client.openapi.models.V1TokenReview;
import io.kubernetes.client.openapi.models.V1ValidatingAdmissionPolicy;
import io.kubernetes.client.openapi.models.V1ValidatingAdmissionPolicyBinding;
import io.kubernetes.client.openapi.models.V1ValidatingWebhookConfiguration;

/** The built-in kinds that controllers commonly use, read as client-java's models. {@link Kind#of} makes others. */
public final class Kinds {
    public static final Kind<V1ConfigMap> CONFIG_MAP =
            Kind.of("v1", "ConfigMap", "configmaps", V1ConfigMap.class).withoutStatusSubresource();
    public static final Kind<V1Endpoints> ENDPOINTS =
            Kind.of("v1", "Endpoints", "endpoints", V1Endpoints.class).withoutStatusSubresource();
    public static final Kind<CoreV1Event> EVENT =
            Kind.of("v1", "Event", "events", CoreV1Event.class).withoutStatusSubresource();
    public static final Kind<V1Namespace> NAMESPACE =
            Kind.of("v1", "Namespace", "namespaces", V1Namespace.class).clusterScoped();
    public static final Kind<V1Node> NODE =
            Kind.of("v1", "Node", "nodes", V1Node.class).clusterScoped();
    public static final Kind<V1PersistentVolume> PERSISTENT_VOLUME = Kind.of(
                    "v1", "PersistentVolume", "persistentvolumes", V1PersistentVolume.class)
            .clusterScoped();
    public static final Kind<V1PersistentVolumeClaim> PERSISTENT_VOLUME_CLAIM =
            Kind.of("v1", "PersistentVolumeClaim", "persistentvolumeclaims", V1PersistentVolumeClaim.class);
    public static final Kind<V1Pod> POD = Kind.of("v1", "Pod", "pods", V1Pod.class);
    public static final Kind<V1ResourceQuota> RESOURCE_QUOTA =
            Kind.of("v1", "ResourceQuota", "resourcequotas", V1ResourceQuota.class);
    public static final Kind<V1Secret> SECRET =
            Kind.of("v1", "Secret", "secrets", V1Secret.class).withoutStatusSubresource();
    public static final Kind<V1Service> SERVICE = Kind.of("v1", "Service", "services", V1Service.class);
    public static final Kind<V1ServiceAccount> SERVICE_ACCOUNT = Kind.of(
                    "v1", "ServiceAccount", "serviceaccounts", V1ServiceAccount.class)
            .withoutStatusSubresource();
    public static final Kind<V1ControllerRevision> CONTROLLER_REVISION = Kind.of(
                    "apps/v1", "ControllerRevision", "controllerrevisions", V1ControllerRevision.class)
            .withoutStatusSubresource();
    public static final Kind<V1DaemonSet> DAEMON_SET = Kind.of("apps/v1", "DaemonSet", "daemonsets", V1DaemonSet.class);
    public static final Kind<V1Deployment> DEPLOYMENT =
            Kind.of("apps/v1", "Deployment", "deployments", V1Deployment.class);
    public static final Kind<V1ReplicaSet> REPLICA_SET =
            Kind.of("apps/v1", "ReplicaSet", "replicasets", V1ReplicaSet.class);
    public static final Kind<V1StatefulSet> STATEFUL_SET =
            Kind.of("apps/v1", "StatefulSet", "statefulsets", V1StatefulSet.class);
    public static final Kind<V1CronJob> CRON_JOB = Kind.of("batch/v1", "CronJob", "cronjobs", V1CronJob.class);
    public static final Kind<V1Job> JOB = Kind.of("batch/v1", "Job", "jobs", V1Job.class);
    public static final Kind<V1Lease> LEASE =
            Kind.of("coordination.k8s.io/v1", "Lease", "leases", V1Lease.class).withoutStatusSubresource();
    public static final Kind<V1Ingress> INGRESS =
            Kind.of("networking.k8s.io/v1", "Ingress", "ingresses", V1Ingress.class);
    public static final Kind<V1NetworkPolicy> NETWORK_POLICY = Kind.of(
                    "networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", V1NetworkPolicy.class)
            .withoutStatusSubresource();
    public static final Kind<V1PodDisruptionBudget> POD_DISRUPTION_BUDGET =
            Kind.of("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", V1PodDisruptionBudget.class);
    public static final Kind<V1ClusterRole> CLUSTER_ROLE = Kind.of(
                    "rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", V1ClusterRole.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1ClusterRoleBinding> CLUSTER_ROLE_BINDING = Kind.of(
                    "rbac.authorization.k8s.io/v1",
                    "ClusterRoleBinding",
                    "clusterrolebindings",
                    V1ClusterRoleBinding.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1Role> ROLE = Kind.of("rbac.authorization.k8s.io/v1", "Role", "roles", V1Role.class)
            .withoutStatusSubresource();
    public static final Kind<V1RoleBinding> ROLE_BINDING = Kind.of(
                    "rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", V1RoleBinding.class)
            .withoutStatusSubresource();
    public static final Kind<V1PriorityClass> PRIORITY_CLASS = Kind.of(
                    "scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", V1PriorityClass.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1CSIDriver> CSI_DRIVER = Kind.of(
                    "storage.k8s.io/v1", "CSIDriver", "csidrivers", V1CSIDriver.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1StorageClass> STORAGE_CLASS = Kind.of(
                    "storage.k8s.io/v1", "StorageClass", "storageclasses", V1StorageClass.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1CustomResourceDefinition> CUSTOM_RESOURCE_DEFINITION = Kind.of(
                    "apiextensions.k8s.io/v1",
                    "CustomResourceDefinition",
                    "customresourcedefinitions",
                    V1CustomResourceDefinition.class)
            .clusterScoped();
    public static final Kind<V1APIService> API_SERVICE = Kind.of(
                    "apiregistration.k8s.io/v1", "APIService", "apiservices", V1APIService.class)
            .clusterScoped();
    public static final Kind<V1MutatingWebhookConfiguration> MUTATING_WEBHOOK_CONFIGURATION = Kind.of(
                    "admissionregistration.k8s.io/v1",
                    "MutatingWebhookConfiguration",
                    "mutatingwebhookconfigurations",
                    V1MutatingWebhookConfiguration.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1ValidatingWebhookConfiguration> VALIDATING_WEBHOOK_CONFIGURATION = Kind.of(
                    "admissionregistration.k8s.io/v1",
                    "ValidatingWebhookConfiguration",
                    "validatingwebhookconfigurations",
                    V1ValidatingWebhookConfiguration.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1ValidatingAdmissionPolicy> VALIDATING_ADMISSION_POLICY = Kind.of(
                    "admissionregistration.k8s.io/v1",
                    "ValidatingAdmissionPolicy",
                    "validatingadmissionpolicies",
                    V1ValidatingAdmissionPolicy.class)
            .clusterScoped();
    public static final Kind<V1ValidatingAdmissionPolicyBinding> VALIDATING_ADMISSION_POLICY_BINDING = Kind.of(
                    "admissionregistration.k8s.io/v1",
                    "ValidatingAdmissionPolicyBinding",
                    "validatingadmissionpolicybindings",
                    V1ValidatingAdmissionPolicyBinding.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1SubjectAccessReview> SUBJECT_ACCESS_REVIEW = Kind.of(
                    "authorization.k8s.io/v1",
                    "SubjectAccessReview",
                    "subjectaccessreviews",
                    V1SubjectAccessReview.class)
            .clusterScoped()
            .withoutStatusSubresource();
    public static final Kind<V1TokenReview> TOKEN_REVIEW = Kind.of(
                    "authentication.k8s.io/v1", "TokenReview", "tokenreviews", V1TokenReview.class)
            .clusterScoped()
            .withoutStatusSubresource();

    private Kinds() {}
}
