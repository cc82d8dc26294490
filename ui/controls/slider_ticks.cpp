#include "ui/controls/slider_ticks.h"

#include "core/scenario/parameters/value_text.h"
#include "ui/plot/axis.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QPainter>
#include <QStyle>
#include <cmath>

namespace stallscope::ui {
namespace {

bool isPowerOf(double base, double value) {
    const double exponent = std::log(value) / std::log(base);
    return value > 0 && std::abs(exponent - std::round(exponent)) < 1e-9;
}

/// Empty for a stop that is not round.
QString labelOfStop(const Parameter& parameter, const Value& stop) {
    const std::string text = formatValue(parameter, stop);
    if (const auto choice = std::ranges::find(parameter.choices, text, &Choice::name);
        choice != parameter.choices.end()) {
        return toQString(choice->label);
    }
    const double number = std::get<double>(stop);
    const Range range = parameter.slider;
    bool isRound = number == 0;
    if (parameter.scale == Scale::Linear) {
        const double steps = number / roundStep((range.high - range.low) / 8);
        isRound = std::abs(steps - std::round(steps)) < 1e-9;
    } else if (range.high <= 1000 * range.low && isPowerOf(2, range.high / range.low)) {
        isRound = isRound || isPowerOf(2, number / range.low);
    } else {
        const bool doubles = parameter.kind == ValueKind::Size ||
                             (parameter.kind == ValueKind::Count && isPowerOf(2, range.high));
        isRound = isRound || isPowerOf(doubles ? 2 : 10, number);
    }
    return isRound ? toQString(text) : QString();
}

} // namespace

SliderTicks::SliderTicks(const Parameter& parameter, std::span<const Value> stops) {
    setObjectName("ticks");
    setFont(scaledFont(0.8));
    for (std::size_t stop = 0; stop < stops.size(); ++stop) {
        if (const QString label = labelOfStop(parameter, stops[stop]); !label.isEmpty()) {
            round_.emplace_back(static_cast<double>(stop) / static_cast<double>(stops.size() - 1), label);
        }
    }
}

QSize SliderTicks::sizeHint() const {
    return {1, fontMetrics().height() + 2};
}

QRectF SliderTicks::placeOf(double x, const QString& text) const {
    const double length = fontMetrics().horizontalAdvance(text);
    return {std::max(0.0, std::min(x - length / 2, width() - length)), 2, length,
            static_cast<double>(fontMetrics().height())};
}

std::vector<std::pair<double, QString>> SliderTicks::ticks() const {
    const double inset = style()->pixelMetric(QStyle::PM_SliderLength) / 2.0;
    // Every n-th from the top, for the least n at which none touches the next.
    for (std::ptrdiff_t every = 1; every <= std::ssize(round_); ++every) {
        std::vector<std::pair<double, QString>> chosen;
        bool fits = true;
        for (std::ptrdiff_t at = std::ssize(round_) - 1; at >= 0; at -= every) {
            const std::pair own(inset + round_[at].first * (width() - 2 * inset), round_[at].second);
            const double gap = magnified(round_.size() > 6 ? 9 : 3);
            fits = fits && (chosen.empty() || placeOf(own.first, own.second).right() + gap <
                                                  placeOf(chosen.back().first, chosen.back().second).left());
            chosen.push_back(own);
        }
        if (fits) {
            return chosen;
        }
    }
    return {};
}

void SliderTicks::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(palette().color(QPalette::PlaceholderText));
    for (const auto& [x, text] : ticks()) {
        painter.drawLine(QLineF(x, 0, x, 2));
        painter.drawText(placeOf(x, text), Qt::AlignCenter | Qt::TextDontClip, text);
    }
}

} // namespace stallscope::ui
