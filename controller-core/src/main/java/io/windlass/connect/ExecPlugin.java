package io.windlass.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.windlass.json.Codec;
import io.windlass.json.Json;
import io.windlass.json.JsonException;
import io.windlass.json.JsonObject;
import io.windlass.time.Threads;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Credentials from a program that the kubeconfig names. It is run again before they expire, and after a 401. */
final class ExecPlugin implements Credentials {
    private static final Logger LOG = LoggerFactory.getLogger(ExecPlugin.class);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(5);
    private static final int MAX_OUTPUT_BYTES = 1 << 20;

    private final Kubeconfig.Choice choice;
    private final JsonObject exec;
    private final Map<String, String> environment;
    private final Supplier<Instant> clock;
    private @Nullable Identity identity;
    private Instant renewAt = Instant.MIN;
    private Instant expiresAt = Instant.MIN;

    private record Answer(@Nullable Status status) {}

    private record Status(
            @Nullable String token,
            @Nullable String clientCertificateData,
            @Nullable String clientKeyData,
            @Nullable Instant expirationTimestamp) {}

    ExecPlugin(Kubeconfig.Choice choice, Map<String, String> environment, Supplier<Instant> clock) {
        this.choice = choice;
        this.exec = choice.user().fields().object("exec");
        this.environment = environment;
        this.clock = clock;
        if (exec.string("interactiveMode").equals("Always")) {
            throw failure("needs a terminal, which a controller has not got", null);
        }
    }

    @Override
    public synchronized Identity current() {
        Instant now = clock.get();
        if (identity != null && now.isBefore(renewAt) && now.isBefore(expiresAt)) {
            return identity;
        }
        try {
            return renew(now);
        } catch (ConnectionException e) {
            if (identity == null || !now.isBefore(expiresAt)) {
                throw e;
            }
            LOG.warn("Keeping the last credentials until {}: {}", expiresAt, e.getMessage());
            renewAt = now.plus(PAUSE_AFTER_FAILURE);
            return identity;
        }
    }

    @Override
    public synchronized boolean refused(Identity refused) {
        if (refused.equals(identity)) {
            identity = null;
        }
        return true;
    }

    private Identity renew(Instant now) {
        Status status = run();
        String chain = status.clientCertificateData();
        KeyPair certificate = chain == null ? null : Tls.keyPair(chain, requireNonNullElse(status.clientKeyData(), ""));
        Identity renewed = Identity.bearer(requireNonNullElse(status.token(), ""), certificate);
        if (certificate == null && renewed.authorization().isEmpty()) {
            throw failure("gave neither a token nor a certificate", null);
        }
        Instant expiry = status.expirationTimestamp();
        expiresAt = requireNonNullElse(expiry, Instant.MAX);
        renewAt = expiry == null
                ? Instant.MAX
                : now.plus(Duration.between(now, expiry).multipliedBy(4).dividedBy(5));
        identity = renewed;
        return renewed;
    }

    private Status run() {
        Process process;
        try {
            process = command().start();
        } catch (IOException e) {
            throw failure(("cannot be run. " + exec.string("installHint").replaceAll("\\s+", " ")).strip(), e);
        }
        // Reading its output blocks until it ends, so something else has to end it.
        Threads threads = new Threads("windlass-exec-plugin");
        threads.newThread(() -> killIfLate(process)).start();
        try (InputStream out = process.getInputStream()) {
            process.getOutputStream().close();
            String output = new String(out.readNBytes(MAX_OUTPUT_BYTES), UTF_8);
            if (process.waitFor() != 0) {
                throw failure("failed or ran out of time (exit code " + process.exitValue() + ")", null);
            }
            Status status = Codec.decode(Json.parse(output), Answer.class).status();
            return requireNonNullElse(status, new Status(null, null, null, null));
        } catch (IOException | JsonException e) {
            throw failure("did not print an ExecCredential", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("was interrupted", e);
        } finally {
            process.destroyForcibly();
            threads.joinAll();
        }
    }

    private static void killIfLate(Process process) {
        try {
            if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private ProcessBuilder command() {
        String program = exec.string("command");
        List<String> command = new ArrayList<>();
        command.add(
                program.contains(File.separator)
                        ? choice.user().folder().resolve(program).toString()
                        : program);
        command.addAll(exec.array("args").strings());
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        exec.array("env")
                .objects()
                .forEach(variable -> builder.environment().put(variable.string("name"), variable.string("value")));
        builder.environment().put("KUBERNETES_EXEC_INFO", execInfo().toString());
        return builder;
    }

    private JsonObject execInfo() {
        JsonObject spec = JsonObject.EMPTY.with("interactive", false);
        if (exec.isTrue("provideClusterInfo")) {
            JsonObject cluster = choice.cluster().fields();
            Optional<Json> authority =
                    choice.cluster().content("certificate-authority").map(pem -> Codec.encode(pem.getBytes(UTF_8)));
            Optional<Json> config = cluster.array("extensions").objects().stream()
                    .filter(extension -> extension.string("name").equals("client.authentication.k8s.io/exec"))
                    .findFirst()
                    .map(extension -> extension.get("extension"));
            spec = spec.with(
                    "cluster",
                    cluster.without("certificate-authority")
                            .without("extensions")
                            .with("certificate-authority-data", authority.orElse(null))
                            .with("config", config.orElse(null)));
        }
        return JsonObject.EMPTY
                .with("apiVersion", exec.string("apiVersion"))
                .with("kind", "ExecCredential")
                .with("spec", spec);
    }

    private ConnectionException failure(String what, @Nullable Throwable cause) {
        return new ConnectionException(
                "the kubeconfig's exec plugin \"" + exec.string("command") + "\" " + what
                        + "; run it by hand to see why",
                cause);
    }
}
