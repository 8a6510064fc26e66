package io.windlass.virt.check;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.kubernetes.client.openapi.models.V1Deployment;
import io.windlass.client.Selection;
import io.windlass.controller.BlockedException;
import io.windlass.daemon.check.Finding;
import io.windlass.daemon.check.Survey;
import io.windlass.json.Codec;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.core.KubeVirt;
import io.windlass.kubevirt.core.VirtualMachineInstance;
import io.windlass.kubevirt.core.VmiStatus;
import io.windlass.kubevirt.k8s.Pod;
import io.windlass.resource.Kinds;
import io.windlass.resource.Metadata;
import io.windlass.resource.ObjectKey;
import io.windlass.resource.OwnerReference;
import io.windlass.resource.Selector;
import io.windlass.resource.UndecodableException;
import io.windlass.virt.config.ClusterConfig;
import io.windlass.virt.launcher.Launcher;
import io.windlass.virt.launcher.draft.LauncherOptions;
import io.windlass.virt.launcher.draft.PodPart;
import io.windlass.virt.launcher.draft.Purpose;
import io.windlass.virt.pods.LauncherPod;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Renders the launcher pod of each running VMI. One that cannot be rendered is a finding, since the VMI could not
 * migrate. A difference is a note: an edit since the pod was made, or another webhook, also causes one.
 */
public final class LauncherPodCheck {
    private final Survey survey;
    private final List<PodPart> parts;
    private final ClusterConfig config;
    private final LauncherOptions options;
    private final LiveCluster cluster;

    private LauncherPodCheck(Survey survey, List<PodPart> parts, ClusterConfig config) {
        this.survey = survey;
        this.parts = parts;
        this.config = config;
        this.options = installedOptions(survey);
        this.cluster = new LiveCluster(survey.client());
    }

    public static void inspect(Survey survey, List<PodPart> parts) {
        ListMultimap<String, LauncherPod> podsByOwner = Multimaps.index(
                Lists.transform(survey.list(Kinds.POD, LauncherPod.SELECTOR), LauncherPod::new),
                pod -> pod.metadata().controller().map(OwnerReference::uid).orElse(""));
        if (podsByOwner.isEmpty()) {
            return;
        }
        config(survey)
                .map(config -> new LauncherPodCheck(survey, parts, config))
                .ifPresent(check -> {
                    for (JsonObject vmi : survey.list(VirtualMachineInstance.KIND, Selector.ALL)) {
                        try {
                            check.compare(
                                    VirtualMachineInstance.KIND.decode(vmi),
                                    podsByOwner.get(Metadata.of(vmi).uid()));
                        } catch (UndecodableException | JsonException e) {
                            survey.add(
                                    VirtualMachineInstance.KIND,
                                    ObjectKey.of(vmi),
                                    new Finding("", String.valueOf(e.getMessage())));
                        }
                    }
                });
    }

    /** Returns nothing if the configuration is invalid, which is a finding of its own. */
    private static Optional<ClusterConfig> config(Survey survey) {
        try {
            return Optional.of(survey.client().list(KubeVirt.KIND.raw(), Selection.in(survey.ownNamespace())).stream()
                    .filter(resource -> KubeVirt.KIND.decode(resource).status().phase() != null)
                    .findFirst()
                    .map(ClusterConfig::of)
                    .orElse(ClusterConfig.DEFAULTS));
        } catch (JsonException invalid) {
            return Optional.empty();
        }
    }

    /** Reads the flags of the running virt-controller, which ours would be given too. */
    private static LauncherOptions installedOptions(Survey survey) {
        LauncherOptions options = new LauncherOptions();
        survey.client()
                .get(Kinds.DEPLOYMENT, ObjectKey.of(survey.ownNamespace(), "virt-controller"))
                .map(V1Deployment::getSpec)
                .map(spec -> spec.getTemplate().getSpec())
                .map(pod -> pod.getContainers().get(0))
                .ifPresent(main -> {
                    String[] words = Stream.of(main.getCommand(), main.getArgs())
                            .filter(Objects::nonNull)
                            .flatMap(List::stream)
                            .toArray(String[]::new);
                    new CommandLine(options)
                            .setUnmatchedArgumentsAllowed(true)
                            .setOverwrittenOptionsAllowed(true)
                            .setExpandAtFiles(false)
                            .parseArgs(words);
                    new Pod.Container(Codec.encodeObject(main))
                            .env("SIDECAR_SHIM_IMAGE")
                            .ifPresent(image -> options.shimImage = image);
                });
        return options;
    }

    private void compare(VirtualMachineInstance vmi, List<LauncherPod> pods) {
        LauncherPod live = LauncherPod.current(vmi, pods)
                .filter(pod -> pod.phase().equals(Pod.RUNNING) && !pod.isTemporary() && !pod.isDown())
                .orElse(null);
        if (live == null) {
            return;
        }
        // An outdated image is the workload updater's business, and no difference between the controllers.
        options.image = live.launcherImage();
        Purpose purpose = live.migrationUid().isEmpty()
                ? Purpose.FIRST
                : new Purpose.MigrationTarget(live.migrationUid(), Kinds.POD.decode(live.json()));
        // virt-handler resolves an alias such as q35 in status.machine only after the first pod was made.
        VirtualMachineInstance asRendered = live.migrationUid().isEmpty()
                ? vmi.editStatus(status -> new VmiStatus(status.json().without("machine")))
                : vmi;
        ObjectKey key = vmi.metadata().key();
        try {
            PodDifferences.between(
                            Launcher.render(asRendered, purpose, options, config, cluster, parts)
                                    .podOrThrow(),
                            live.json())
                    .forEach(difference -> survey.note(VirtualMachineInstance.KIND, key, difference));
        } catch (BlockedException e) {
            survey.add(
                    VirtualMachineInstance.KIND,
                    key,
                    new Finding(
                            "spec",
                            "no launcher pod can be made for it, so it could not migrate: "
                                    + e.blocked().message()));
        }
    }
}
