package io.windlass.virt.support;

import io.windlass.json.Json;
import io.windlass.json.JsonObject;
import io.windlass.kubevirt.support.FieldSupport;
import java.util.List;

/** The classification of every field of the kinds that virt-controller serves. Pass whole objects to each. */
public final class VirtSupport {
    private static final String HOT_PLUG = "hot-plug";
    private static final String BLOCK_TRACKING = "changed block tracking";
    private static final String CROSS_CLUSTER = "migration between clusters";

    private static final FieldSupport DEVICES = FieldSupport.EMPTY
            .handled(
                    "{autoattachGraphicsDevice,autoattachInputDevice,autoattachPodInterface,autoattachSerialConsole}",
                    "{disableHotplug,filesystems,logSerialConsole}",
                    "disks[].{name,lun.reservation}",
                    "{gpus,hostDevices}[].{claimName,deviceName,requestName}",
                    "interfaces[].{binding,macAddress,masquerade,model,name,passtBinding,ports,sriov,state}",
                    "tpm.enabled")
            .passedThrough(
                    "{autoattachMemBalloon,blockMultiQueue,clientPassthrough,downwardMetrics,inputs}",
                    "{networkInterfaceMultiqueue,panicDevices,rng,sound,useVirtioTransitional,video,watchdog}",
                    "disks[].{blockSize,bootOrder,cache,cdrom,dedicatedIOThread,disk,errorPolicy,io,serial,shareable,tag}",
                    "disks[].lun.{bus,readonly}",
                    "gpus[].{name,tag,virtualGPUOptions}",
                    "hostDevices[].{name,tag}",
                    "interfaces[].{acpiIndex,bootOrder,bridge,dhcpOptions,pciAddress,portRanges,tag}")
            .refused("persistent TPM state", "tpm.persistent")
            .refused("VSOCK", "autoattachVSOCK")
            .refused(BLOCK_TRACKING, "disks[].changedBlockTracking")
            .refused("bindings that KubeVirt has discontinued", "interfaces[].{macvtap,passt,slirp}");

    private static final FieldSupport DOMAIN = FieldSupport.EMPTY
            .handled(
                    "{ioThreads,ioThreadsPolicy,launchSecurity,machine.type}",
                    "resources.{limits,overcommitGuestOverhead,requests}",
                    "cpu.{cores,dedicatedCpuPlacement,features,isolateEmulatorThread,model,realtime,sockets,threads}",
                    "features.hyperv",
                    "firmware.{kernelBoot.container,uuid}",
                    "memory.{guest,hugepages.pageSize,reservedOverhead.addedOverhead}")
            .passedThrough(
                    "{chassis,clock,rebootPolicy}",
                    "cpu.{maxSockets,numa}",
                    "features.{acpi,apic,hypervPassthrough,kvm,pvspinlock,smm}",
                    "firmware.{acpi,bootloader.bios,bootloader.efi.secureBoot,kernelBoot.kernelArgs,serial}",
                    "memory.{maxGuest,reservedOverhead.memLock}")
            .refused("persistent EFI state", "firmware.bootloader.efi.persistent")
            .refusedWhen(
                    "a fixed TSC frequency",
                    "cpu.features[]",
                    "that require or force `invtsc`",
                    VirtSupport::needsFixedTsc)
            .embedding("devices", DEVICES);

    private static final FieldSupport INSTANCE_SPEC = FieldSupport.EMPTY
            .handled(
                    "{accessCredentials,affinity,architecture,dnsConfig,dnsPolicy,evictionStrategy,hostname}",
                    "{livenessProbe,nodeSelector,priorityClassName,readinessProbe,resourceClaims,schedulerName}",
                    "{serviceAccountName,startStrategy,subdomain,terminationGracePeriodSeconds,tolerations}",
                    "topologySpreadConstraints",
                    "networks[].{multus,name,pod,resourceClaim}",
                    "volumes[].{cloudInitConfigDrive,cloudInitNoCloud,configMap,containerPath}",
                    "volumes[].containerDisk.{image,imagePullPolicy,imagePullSecret,path}",
                    "volumes[].{downwardAPI,downwardMetrics,ephemeral,hostDisk,name,secret,serviceAccount,sysprep}",
                    "volumes[].{dataVolume.name,persistentVolumeClaim.{claimName,readOnly}}")
            .passedThrough("volumes[].emptyDisk")
            .refused(HOT_PLUG, "utilityVolumes", "volumes[].{dataVolume,persistentVolumeClaim}.hotpluggable")
            .refused("memory dumps", "volumes[].memoryDump")
            .embedding("domain", DOMAIN);

    private static final FieldSupport TEMPLATE =
            FieldSupport.EMPTY.handled("metadata").embedding("spec", INSTANCE_SPEC);

    /** VirtualMachineInstance. */
    public static final FieldSupport INSTANCE = FieldSupport.EMPTY
            .embedding("spec", INSTANCE_SPEC)
            .handled(
                    "status.{activePods,conditions,evacuationNodeName,interfaces,launcherContainerImageVersion}",
                    "status.{machine,memory,migrationState,migrationTransport,nodeName,phase}",
                    "status.{phaseTransitionTimestamps,qosClass,reason,runtimeUser,selinuxContext,topologyHints}",
                    "status.{virtualMachineRevisionName,volumeStatus}")
            .passedThrough(
                    "status.{VSOCKCID,changedBlockTracking,currentCPUTopology,fsFreezeStatus,guestOSInfo}",
                    "status.{kernelBootStatus,migrationMethod}")
            .and(refusingBlockTracking())
            .refused(HOT_PLUG, "status.volumeStatus[].hotplugVolume")
            .refused("volume migration", "status.migratedVolumes");

    /** A VirtualMachine's own fields, without those of the instance that it describes. */
    static final FieldSupport MACHINE_ALONE = FieldSupport.EMPTY
            .handled(
                    "spec.{dataVolumeTemplates,runStrategy,running}",
                    "status.{conditions,created,desiredGeneration,observedGeneration,printableStatus,ready}",
                    "status.{runStrategy,startFailure,stateChangeRequests}")
            .passedThrough(
                    "spec.updateVolumesStrategy",
                    "status.{changedBlockTracking,instancetypeRef,preferenceRef,volumeSnapshotStatuses,volumeUpdateState}")
            .refused("instance types and preferences", "spec.{instancetype,preference}")
            .refusedValue(CROSS_CLUSTER, "spec.runStrategy", "WaitAsReceiver")
            .refusedValue("volume migration", "spec.updateVolumesStrategy", "Migration")
            .and(refusingBlockTracking())
            .refused(HOT_PLUG, "status.volumeRequests")
            .refused("memory dumps", "status.memoryDumpRequest")
            .refused("snapshots", "status.{restoreInProgress,snapshotInProgress}");

    /** VirtualMachine, with its template. */
    public static final FieldSupport MACHINE = MACHINE_ALONE.embedding("spec.template", TEMPLATE);

    /** A VirtualMachineInstanceReplicaSet's own fields. */
    static final FieldSupport REPLICA_SET_ALONE = FieldSupport.EMPTY.handled(
            "spec.{paused,replicas,selector}", "status.{conditions,labelSelector,readyReplicas,replicas}");

    /** VirtualMachineInstanceReplicaSet, with its template. */
    public static final FieldSupport REPLICA_SET = REPLICA_SET_ALONE.embedding("spec.template", TEMPLATE);

    /** VirtualMachineInstanceMigration. */
    public static final FieldSupport MIGRATION = FieldSupport.EMPTY
            .handled(
                    "spec.{addedNodeSelector,priority,vmiName}",
                    "status.{conditions,migrationState,phase,phaseTransitionTimestamps}")
            .passedThrough("status.synchronizationAddresses")
            .refused(CROSS_CLUSTER, "spec.{receive,sendTo}");

    /** MigrationPolicy. */
    public static final FieldSupport POLICY = FieldSupport.EMPTY
            .handled(
                    "spec.{allowAutoConverge,allowPostCopy,allowWorkloadDisruption,bandwidthPerMigration}",
                    "spec.{completionTimeoutPerGiB,experimental,maxDowntimeMs,selectors}")
            .passedThrough("status");

    private VirtSupport() {}

    private static FieldSupport refusingBlockTracking() {
        return FieldSupport.EMPTY.refusedWhen(
                BLOCK_TRACKING,
                "status.changedBlockTracking.state",
                "is `Initializing` or `Enabled`",
                List.of(Json.of("Initializing"), Json.of("Enabled"))::contains);
    }

    private static boolean needsFixedTsc(Json entry) {
        return entry instanceof JsonObject feature
                && feature.string("name").equals("invtsc")
                && List.of("", "require", "force").contains(feature.string("policy"));
    }
}
