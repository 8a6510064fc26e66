package io.windlass.cdi.claim;

import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_CHECKSUM;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_ENDPOINT;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_PULL_METHOD;
import static io.windlass.kubevirt.cdi.CdiAnnotations.IMPORT_SOURCE;

import com.google.common.collect.ImmutableList;
import io.windlass.cdi.cluster.Claim;
import io.windlass.cdi.cluster.HeldException;
import io.windlass.kubevirt.cdi.CdiReasons;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a claim's annotations ask to have imported, checked. Messages name the annotation and never repeat a URL.
 *
 * @param pulledByNode whether the kubelet, and not the importer, pulls the image of a registry source
 */
record ImportRequest(Source source, String endpoint, boolean pulledByNode) {
    private static final Pattern URL = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)://([^/?#\\s]*)[^\\p{Cntrl}]*");
    private static final Pattern HOST =
            Pattern.compile("(?:.*@)?((?:\\[[\\p{XDigit}:.]+]|[^:@\\[\\]]+)(?::\\d{0,5})?)");
    private static final Pattern CHECKSUM = Pattern.compile(
            "(?i)md5:\\p{XDigit}{32}|sha1:\\p{XDigit}{40}|sha256:\\p{XDigit}{64}|sha512:\\p{XDigit}{128}");

    /** A source, with the schemes that its URL may have. It prints as the importer names it. */
    enum Source {
        HTTP("http", "https"),
        S3("http", "https", "s3"),
        GCS("http", "https", "gs"),
        REGISTRY("docker", "oci-archive"),
        NONE;

        private final ImmutableList<String> schemes;

        Source(String... schemes) {
            this.schemes = ImmutableList.copyOf(schemes);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static ImportRequest of(Claim claim) throws HeldException {
        String name = claim.annotation(IMPORT_SOURCE).isEmpty() ? "http" : claim.annotation(IMPORT_SOURCE);
        Source source = Arrays.stream(Source.values())
                .filter(known -> known.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> invalid(IMPORT_SOURCE + " must be one of " + Arrays.toString(Source.values())));
        if (claim.contentType().equals(Claim.ARCHIVE) && (source == Source.NONE || source == Source.REGISTRY)) {
            throw invalid("A blank or registry source cannot have the content type archive");
        }
        if (source == Source.NONE) {
            return new ImportRequest(source, "", false);
        }
        String checksum = claim.annotation(IMPORT_CHECKSUM);
        if (!checksum.isEmpty() && !CHECKSUM.matcher(checksum).matches()) {
            throw invalid("The checksum (" + IMPORT_CHECKSUM
                    + ") must be md5, sha1, sha256 or sha512, a colon and the digest in hex");
        }
        String method = claim.annotation(IMPORT_PULL_METHOD);
        if (!List.of("", "pod", "node").contains(method)) {
            throw invalid("The pull method (" + IMPORT_PULL_METHOD + ") must be pod or node");
        }
        ImportRequest request = new ImportRequest(
                source, claim.annotation(IMPORT_ENDPOINT), source == Source.REGISTRY && method.equals("node"));
        request.checkEndpoint();
        return request;
    }

    private void checkEndpoint() throws HeldException {
        Matcher url = URL.matcher(endpoint);
        String scheme = url.matches() ? url.group(1).toLowerCase(Locale.ROOT) : "";
        List<String> schemes = pulledByNode ? List.of("docker") : source.schemes;
        // A registry URL may be just an image's name and tag, which does not look like a host.
        if (!schemes.contains(scheme)
                || (source != Source.REGISTRY && host().isEmpty())
                || withoutScheme().isEmpty()) {
            throw invalid("The URL of the " + source + " source (" + IMPORT_ENDPOINT + ") must begin with "
                    + String.join(":// or ", schemes) + ":// and name a host");
        }
    }

    /** Returns the URL's host, with its port if it has one. */
    String host() {
        Matcher url = URL.matcher(endpoint);
        Matcher host = HOST.matcher(url.matches() ? url.group(2) : "");
        return host.matches() ? host.group(1) : "";
    }

    String withoutScheme() {
        return endpoint.substring(endpoint.indexOf("://") + "://".length());
    }

    /** Returns the values of the annotations {@code <prefix>.0}, {@code <prefix>.1} and so on, in that order. */
    static List<String> numbered(Claim claim, String prefix) {
        return claim.metadata().annotations().keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                .map(claim::annotation)
                .toList();
    }

    private static HeldException invalid(String message) {
        return new HeldException(CdiReasons.INVALID_REQUEST, message);
    }
}
