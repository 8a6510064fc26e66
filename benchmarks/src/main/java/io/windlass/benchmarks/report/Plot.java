package io.windlass.benchmarks.report;

import static java.util.Objects.requireNonNullElse;

import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** Draws ratios as bars, with a line at the peer and a mark at each aim. */
public final class Plot {
    private static final int LABELS = 460;
    private static final int BARS = 380;
    private static final int ROW = 24;

    private Plot() {}

    /** Returns the chart as SVG. */
    public static String of(List<Ratio> ratios) {
        double widest = ratios.stream()
                .mapToDouble(ratio -> Math.max(ratio.value(), requireNonNullElse(ratio.aim(), 0.0)))
                .reduce(1, Math::max);
        double scale = BARS / widest;
        int height = ROW * (ratios.size() + 1);
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>%n"
                        + "<rect width='100%%' height='100%%' fill='white'/>%n",
                LABELS + BARS + 60, height + 6));
        int y = ROW;
        for (Ratio ratio : ratios) {
            double width = ratio.value() * scale;
            svg.append(format(
                    "<text x='%d' y='%d' text-anchor='end'>%s</text>%n",
                    LABELS - 8, y + 14, XmlEscapers.xmlContentEscaper().escape(ratio.name())));
            svg.append(format(
                    "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>%n",
                    LABELS, y + 2, width, ratio.isMet() ? "#2b6cb0" : "#c05621"));
            svg.append(format(
                    "<text x='%d' y='%d'>%s</text>%n", LABELS + BARS + 10, y + 14, Report.number(ratio.value())));
            if (ratio.aim() != null) {
                svg.append(
                        format("<rect x='%.1f' y='%d' width='2' height='20'/>%n", LABELS + ratio.aim() * scale - 1, y));
            }
            y += ROW;
        }
        svg.append(format("<path d='M%.1f 18V%d' stroke='gray' stroke-dasharray='3'/>%n", LABELS + scale, height));
        svg.append(format("<text x='%.1f' y='13' text-anchor='middle'>best peer</text>%n", LABELS + scale));
        return svg.append(format(
                        "<text x='%d' y='13' text-anchor='end'>Windlass ÷ best peer; a black mark is the aim</text>%n</svg>%n",
                        LABELS - 8))
                .toString();
    }

    @FormatMethod
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
