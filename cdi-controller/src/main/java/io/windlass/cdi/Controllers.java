package io.windlass.cdi;

import io.windlass.cdi.claim.Certifier;
import io.windlass.cdi.claim.ClaimController;
import io.windlass.cdi.cluster.HelperNames;
import io.windlass.cdi.cluster.PersistentVolume;
import io.windlass.cdi.cluster.Pod;
import io.windlass.cdi.cluster.Settings;
import io.windlass.cdi.cluster.Warning;
import io.windlass.cdi.config.ConfigController;
import io.windlass.cdi.datasource.DataSourceController;
import io.windlass.cdi.profile.ProfileController;
import io.windlass.cdi.token.CloneTokens;
import io.windlass.cdi.volume.Progress;
import io.windlass.cdi.volume.VolumeController;
import io.windlass.controller.Manager;
import io.windlass.kubevirt.cdi.CdiLabels;
import io.windlass.resource.Kinds;
import io.windlass.resource.Selector;
import java.util.Map;

/** The daemon's controllers, and what they need from outside the cluster. */
record Controllers(Settings settings, CloneTokens tokens, Certifier certifier, Progress progress) {
    /** Narrows the shared caches. This comes before any controller is declared. */
    void shapeCaches(Manager manager) {
        manager.configureCache(Pod.KIND, cache -> cache.trimmed(Pod.TRIM));
        manager.configureCache(PersistentVolume.KIND, cache -> cache.trimmed(PersistentVolume.TRIM));
        manager.configureCache(
                Warning.KIND, cache -> cache.where("type", "Warning").trimmed(Warning.TRIM));
        manager.configureCache(
                Kinds.SERVICE,
                cache -> cache.labelled(Selector.of(Map.of(CdiLabels.COMPONENT, HelperNames.UPLOAD_SERVER))));
        manager.configureCache(Kinds.CONFIG_MAP, cache -> cache.inNamespace(settings.namespace()));
        ConfigController.shapeCaches(manager, settings);
    }

    void volumes(Manager manager, int workers) {
        VolumeController.register(manager, settings, tokens, progress, workers);
    }

    void claims(Manager manager, int workers) {
        ClaimController.register(manager, settings, tokens, certifier, workers);
    }

    /** Declares the controllers of CDIConfig, StorageProfile and DataSource. */
    void catalogue(Manager manager, int workers) {
        ConfigController.register(manager, settings);
        ProfileController.register(manager, settings, workers);
        DataSourceController.register(manager, workers);
    }
}
