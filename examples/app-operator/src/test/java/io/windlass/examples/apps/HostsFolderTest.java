package io.windlass.examples.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostsFolderTest {
    private static final ObjectKey SHOP = ObjectKey.of("web", "shop");

    @TempDir
    Path folder;

    @Test
    void anAppHasOneRecordHoweverOftenItIsPutAndOtherFilesAreNotOurs() throws IOException {
        DnsZone zone = new HostsFolder(folder, "apps.test");
        Path theirs = Files.writeString(folder.resolve("printers.hosts"), "192.0.2.7 printer\n");

        zone.put(SHOP, "192.0.2.1");
        zone.put(SHOP, "2001:db8::2");

        assertThat(folder.resolve("shop.web.app.hosts")).hasContent("2001:db8::2 shop.web.apps.test");
        assertThat(zone.apps()).containsExactly(SHOP);

        zone.remove(SHOP);
        zone.remove(SHOP);

        assertThat(folder.toFile().listFiles()).containsExactly(theirs.toFile());
    }

    @Test
    void noTextCanAddALineOrLeaveTheFolder() {
        DnsZone zone = new HostsFolder(folder, "apps.test");

        assertThatThrownBy(() -> zone.put(SHOP, "192.0.2.1 other.test\n")).hasMessageContaining("not an IP address");
        assertThatThrownBy(() -> zone.put(SHOP.sibling("a/b"), "192.0.2.1")).hasMessageContaining("host name");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aMissingFolderDoesNotPassForARemovedRecord() {
        DnsZone zone = new HostsFolder(folder.resolve("unmounted"), "apps.test");

        assertThatThrownBy(() -> zone.remove(SHOP)).isInstanceOf(IOException.class);
    }
}
