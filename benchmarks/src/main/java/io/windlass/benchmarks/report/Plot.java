package io.windlass.benchmarks.report;

import static java.util.Objects.requireNonNullElse;

import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** Draws ratios as bars, with a line at the peer and a mark at each aim. */
public final class Plot {
    /** SVG cannot measure text. This is a letter's mean width at 12 px in DejaVu Sans, the widest usual font. */
    private static final int LETTER = 7;

    private static final String CAPTION = "Windlass ÷ best peer; a black mark is the aim";
    private static final int BARS = 380;
    private static final int ROW = 24;

    private Plot() {}

    /** Returns the chart as SVG. */
    public static String of(List<Ratio> ratios) {
        double widest = ratios.stream()
                .mapToDouble(ratio -> Math.max(ratio.value(), requireNonNullElse(ratio.aim(), 0.0)))
                .reduce(1, Math::max);
        double scale = BARS / widest;
        int labels = LETTER
                * ratios.stream().mapToInt(ratio -> labelOf(ratio).length()).reduce(CAPTION.length(), Math::max);
        int height = ROW * (ratios.size() + 1);
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>%n"
                        + "<rect width='100%%' height='100%%' fill='white'/>%n",
                labels + BARS + 60, height + 6));
        int y = ROW;
        for (Ratio ratio : ratios) {
            double width = ratio.value() * scale;
            svg.append(format(
                    "<text x='%d' y='%d' text-anchor='end'>%s</text>%n",
                    labels - 8, y + 14, XmlEscapers.xmlContentEscaper().escape(labelOf(ratio))));
            svg.append(format(
                    "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>%n",
                    labels, y + 2, width, ratio.isMet() ? "#2b6cb0" : "#c05621"));
            svg.append(format(
                    "<text x='%d' y='%d'>%s</text>%n", labels + BARS + 10, y + 14, Report.number(ratio.value())));
            if (ratio.aim() != null) {
                svg.append(
                        format("<rect x='%.1f' y='%d' width='2' height='20'/>%n", labels + ratio.aim() * scale - 1, y));
            }
            y += ROW;
        }
        svg.append(format("<path d='M%.1f 18V%d' stroke='gray' stroke-dasharray='3'/>%n", labels + scale, height));
        svg.append(format("<text x='%.1f' y='13' text-anchor='middle'>best peer</text>%n", labels + scale));
        return svg.append(format("<text x='%d' y='13' text-anchor='end'>%s</text>%n</svg>%n", labels - 8, CAPTION))
                .toString();
    }

    private static String labelOf(Ratio ratio) {
        return ratio.moreIsBetter() ? ratio.name() + " (more is better)" : ratio.name();
    }

    @FormatMethod
    private static String format(String template, Object... values) {
        return String.format(Locale.ROOT, template, values);
    }
}
