package io.windlass.virt.launcher;

import io.windlass.kubevirt.api.VirtualMachineInstance;
import io.windlass.virt.config.ClusterConfig;

/** All that one pod is rendered from. */
record Order(
        VirtualMachineInstance instance,
        String podName,
        Purpose purpose,
        LauncherOptions options,
        ClusterConfig config,
        Surroundings surroundings) {}
