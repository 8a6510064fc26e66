package io.windlass.operator.inventory;

import static io.windlass.operator.inventory.ComponentRights.BACKUPS;
import static io.windlass.operator.inventory.ComponentRights.CLUSTER_TYPES;
import static io.windlass.operator.inventory.ComponentRights.CORE;
import static io.windlass.operator.inventory.ComponentRights.INSTANCES;
import static io.windlass.operator.inventory.ComponentRights.MACHINES;
import static io.windlass.operator.inventory.ComponentRights.MIGRATIONS;
import static io.windlass.operator.inventory.ComponentRights.SNAPSHOTS;
import static io.windlass.operator.inventory.ComponentRights.SUBRESOURCES;
import static io.windlass.operator.inventory.ComponentRights.TYPES;
import static io.windlass.operator.inventory.Rights.NONE;
import static io.windlass.operator.inventory.Rights.READ;
import static io.windlass.operator.inventory.Rights.WRITE;

/** The roles that people get. Only {@link #MIGRATE} can start a migration, since one uses the whole cluster's network. */
final class UserRights {
    private static final String MANAGE = WRITE + " deletecollection";
    private static final Rights INSTALLATION = NONE.on(CORE, "kubevirts", "get list");

    private static final Rights INSPECT = NONE.on(CORE, MIGRATIONS, READ)
            .on("migrations.kubevirt.io", "migrationpolicies", READ)
            .on(SUBRESOURCES, "expand-vm-spec", "update")
            .under(SUBRESOURCES, MACHINES, "expand-spec objectgraph", "get")
            .under(SUBRESOURCES, INSTANCES, "filesystemlist guestosinfo objectgraph userlist", "get")
            .under(SUBRESOURCES, INSTANCES, "sev/fetchcertchain sev/querylaunchmeasurement", "get");

    private static final Rights OPERATE = INSPECT.under(SUBRESOURCES, MACHINES, "portforward", "get")
            .under(
                    SUBRESOURCES,
                    MACHINES,
                    "start stop restart addvolume removevolume memorydump evacuate/cancel",
                    "update")
            .under(SUBRESOURCES, INSTANCES, "console portforward usbredir vnc", "get")
            .under(SUBRESOURCES, INSTANCES, "pause unpause freeze unfreeze reset softreboot evacuate/cancel", "update")
            .under(SUBRESOURCES, INSTANCES, "addvolume removevolume sev/setupsession sev/injectlaunchsecret", "update");

    static final Rights VIEW = workloads(READ).and(INSPECT).and(INSTALLATION).on("plugin.kubevirt.io", "plugins", READ);

    static final Rights EDIT = workloads(WRITE).and(OPERATE).and(INSTALLATION);

    static final Rights ADMIN = workloads(MANAGE)
            .and(OPERATE)
            .under(SUBRESOURCES, INSTANCES, "vnc/screenshot", "get")
            .on("plugin.kubevirt.io", "plugins", MANAGE);

    static final Rights MIGRATE = NONE.on(CORE, MIGRATIONS, MANAGE).under(SUBRESOURCES, MACHINES, "migrate", "update");

    static final Rights EVERYONE = INSTALLATION.on(SUBRESOURCES, "guestfs version", "get list");

    static final Rights INSTANCE_TYPES = NONE.on("instancetype.kubevirt.io", CLUSTER_TYPES, READ);

    private UserRights() {}

    private static Rights workloads(String verbs) {
        return NONE.on(CORE, MACHINES + " " + INSTANCES, verbs)
                .on(CORE, "virtualmachineinstancepresets virtualmachineinstancereplicasets", verbs)
                .on("backup.kubevirt.io", BACKUPS, verbs)
                .on("clone.kubevirt.io", "virtualmachineclones", verbs)
                .on("export.kubevirt.io", "virtualmachineexports", verbs)
                .on("instancetype.kubevirt.io", TYPES, verbs)
                .on("pool.kubevirt.io", "virtualmachinepools", verbs)
                .on("snapshot.kubevirt.io", SNAPSHOTS, verbs);
    }
}
