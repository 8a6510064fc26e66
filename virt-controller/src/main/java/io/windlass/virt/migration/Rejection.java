package io.windlass.virt.migration;

import io.windlass.kubevirt.api.InstanceMigration;
import io.windlass.kubevirt.api.MigrationNames;
import io.windlass.kubevirt.api.VirtCondition;
import io.windlass.kubevirt.api.VirtReasons;
import java.time.Instant;

/** The conditions that say why a pending migration's target pod could not be made. */
final class Rejection {
    private Rejection() {}

    static boolean isOn(InstanceMigration migration) {
        return isByQuota(migration)
                || migration
                        .status()
                        .condition(MigrationNames.TARGET_POD_REJECTED)
                        .isPresent();
    }

    static boolean isByQuota(InstanceMigration migration) {
        return migration.status().condition(MigrationNames.REJECTED_BY_QUOTA).isPresent();
    }

    static InstanceMigration.Status note(InstanceMigration.Status status, String cause, Instant now) {
        // The server has no reason code for a quota, only these words.
        boolean byQuota = cause.contains("exceeded quota");
        String type = byQuota ? MigrationNames.REJECTED_BY_QUOTA : MigrationNames.TARGET_POD_REJECTED;
        // A message can differ on each try, and a write would wake the migration for the next try at once.
        return status.condition(type).isPresent()
                ? status
                : clear(status).withCondition(VirtCondition.of(type, true, VirtReasons.FAILED_CREATE, cause), now);
    }

    static InstanceMigration.Status clear(InstanceMigration.Status status) {
        return status.withoutCondition(MigrationNames.REJECTED_BY_QUOTA)
                .withoutCondition(MigrationNames.TARGET_POD_REJECTED);
    }
}
