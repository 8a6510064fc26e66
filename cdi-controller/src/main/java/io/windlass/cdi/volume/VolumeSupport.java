package io.windlass.cdi.volume;

import io.windlass.kubevirt.support.FieldSupport;

/** What the controller does with each field of a DataVolume. */
public final class VolumeSupport {
    public static final FieldSupport FIELDS = FieldSupport.EMPTY
            .handled(
                    "spec.{contentType,preallocation,priorityClassName,serviceAccountName,sourceRef}",
                    "spec.source.{http,s3,gcs,blank,upload,pvc,snapshot}",
                    "spec.source.registry.{url,pullMethod,secretRef,certConfigMap,platform}",
                    "spec.storage.{accessModes,resources,storageClassName,volumeMode,volumeName}",
                    "status")
            .passedThrough(
                    "spec.pvc.{accessModes,resources,selector,storageClassName,volumeAttributesClassName,volumeMode,volumeName}",
                    "spec.storage.selector")
            .refused("volume populators", "spec.{pvc,storage}.{dataSource,dataSourceRef}")
            .refused("multi-stage imports", "spec.{checkpoints,finalCheckpoint}")
            .refused("imports from VMware", "spec.source.vddk")
            .refused("imports from oVirt", "spec.source.imageio")
            .refused("image streams", "spec.source.registry.imageStream");

    private VolumeSupport() {}
}
