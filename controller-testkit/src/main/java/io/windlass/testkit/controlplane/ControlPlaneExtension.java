package io.windlass.testkit.controlplane;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.windlass.client.Client;
import io.windlass.connect.Connection;
import io.windlass.json.JsonObject;
import io.windlass.json.Yaml;
import io.windlass.resource.ObjectKey;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives JUnit tests a {@link ControlPlane}, and each test a fresh namespace. Safe for any thread.
 *
 * <pre>{@code
 * @RegisterExtension
 * static final ControlPlaneExtension cluster = ControlPlaneExtension.shared().withCrds(crds);
 * }</pre>
 *
 * <p>A test's objects stay after it, so limit a controller to {@link #namespace()} on a shared control plane. The
 * tests of one class must not run concurrently.
 */
public final class ControlPlaneExtension implements BeforeAllCallback, BeforeEachCallback {
    private static final ExtensionContext.Namespace STORE = ExtensionContext.Namespace.create(ControlPlane.class);

    private final ControlPlane.@Nullable Builder dedicated;
    private final List<JsonObject> crds;
    private final boolean managers;
    private volatile @Nullable ControlPlane plane;
    private volatile @Nullable String namespace;

    private ControlPlaneExtension(ControlPlane.@Nullable Builder dedicated, List<JsonObject> crds, boolean managers) {
        this.dedicated = dedicated;
        this.crds = crds;
        this.managers = managers;
    }

    /** Uses the control plane that all test classes of this run share. It starts when the first one needs it. */
    public static ControlPlaneExtension shared() {
        return new ControlPlaneExtension(null, List.of(), false);
    }

    /**
     * Uses a control plane that nobody else sees, for tests that stop it or change cluster-wide objects. It lasts for
     * the class in a static field, and for one test in an instance field.
     */
    public static ControlPlaneExtension dedicated() {
        return dedicated(ControlPlane.builder());
    }

    /** Does what {@link #dedicated()} does, with these options. */
    public static ControlPlaneExtension dedicated(ControlPlane.Builder options) {
        return new ControlPlaneExtension(options, List.of(), false);
    }

    /** Returns a copy that also installs these CRDs, and waits until they are served. */
    public ControlPlaneExtension withCrds(List<JsonObject> definitions) {
        return new ControlPlaneExtension(
                dedicated, Stream.concat(crds.stream(), definitions.stream()).toList(), managers);
    }

    /**
     * Returns a copy whose control plane has the controller manager and the scheduler. Classes that ask for them share
     * another control plane than those that do not, so that no test depends on which ran before it.
     */
    public ControlPlaneExtension withManagers() {
        return new ControlPlaneExtension(dedicated, crds, true);
    }

    /** Returns the control plane. It is there from {@code @BeforeAll} methods on. */
    public ControlPlane plane() {
        ControlPlane current = plane;
        if (current == null) {
            throw new IllegalStateException("no control plane yet: put the extension in a @RegisterExtension field");
        }
        return current;
    }

    /** Returns the running test's own namespace. It is there from {@code @BeforeEach} methods on. */
    public String namespace() {
        String current = namespace;
        if (current == null) {
            throw new IllegalStateException("no namespace yet: each test gets its own when it starts");
        }
        return current;
    }

    /** Returns the key of this name in the test's namespace. */
    public ObjectKey key(String name) {
        return ObjectKey.of(namespace(), name);
    }

    /** Returns the administrator's client. Do not close it. */
    public Client client() {
        return plane().client();
    }

    /** Returns the administrator's connection. */
    public Connection connection() {
        return plane().admin().connection();
    }

    /** Applies YAML or JSON documents, by default in the test's namespace, and returns them as stored. */
    @CanIgnoreReturnValue
    public List<JsonObject> apply(String manifests) {
        return plane().apply(namespace(), Yaml.objects(manifests));
    }

    /** Does what {@link #apply(String)} does with a file. */
    @CanIgnoreReturnValue
    public List<JsonObject> apply(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return plane().apply(namespace(), Yaml.objects(in));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file + ": " + e, e);
        }
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        // A store also answers from its ancestors, and closes what it holds when its own context ends.
        plane = context.getStore(STORE)
                .getOrComputeIfAbsent(this, key -> new Prepared(prepare(context)), Prepared.class)
                .plane();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        beforeAll(context);
        namespace = plane().newNamespace();
    }

    private ControlPlane prepare(ExtensionContext context) {
        ControlPlane.Builder options = dedicated == null ? ControlPlane.builder() : dedicated;
        ExtensionContext owner = dedicated == null ? context.getRoot() : context;
        List<Object> key = List.of(dedicated == null ? "shared" : this, managers);
        ControlPlane started =
                owner.getStore(STORE).getOrComputeIfAbsent(key, absent -> options.start(), ControlPlane.class);
        started.installCrds(crds);
        if (managers) {
            started.startManagers();
        }
        return started;
    }

    /** Not closeable, so that a class's store leaves a shared control plane running. */
    private record Prepared(ControlPlane plane) {}
}
