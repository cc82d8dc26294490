#include "ui/theme/magnification.h"

#include <QApplication>
#include <QGridLayout>
#include <QPointer>
#include <QWidget>

#include <optional>
#include <utility>
#include <vector>

namespace stallscope::ui {
namespace {

struct MagnifierState {
    Magnification current;
    /// Set while the application's font is magnified.
    std::optional<QFont> normalFont;
};

MagnifierState& magnifier() {
    static MagnifierState state;
    return state;
}

/// The margins and spacing of a row, a column or a grid. A spacing of -1 is left to the style.
struct OwnGaps {
    QPointer<QLayout> layout;
    QMargins margins;
    QSize spacing;

    explicit OwnGaps(QLayout& owner)
        : layout(&owner), margins(owner.contentsMargins()), spacing(owner.spacing(), owner.spacing()) {
        if (const auto* grid = qobject_cast<QGridLayout*>(&owner)) {
            spacing = {grid->horizontalSpacing(), grid->verticalSpacing()};
        }
    }

    void scaleBy(double ratio) const {
        const auto scaled = [ratio](int gap) { return gap < 0 ? gap : qRound(gap * ratio); };
        layout->setContentsMargins(margins * ratio);
        if (auto* grid = qobject_cast<QGridLayout*>(layout)) {
            grid->setHorizontalSpacing(scaled(spacing.width()));
            grid->setVerticalSpacing(scaled(spacing.height()));
        } else {
            layout->setSpacing(scaled(spacing.width()));
        }
    }
};

void collectGaps(QLayout* layout, std::vector<OwnGaps>& gaps) {
    if (layout != nullptr && (layout->inherits("QBoxLayout") || layout->inherits("QGridLayout"))) {
        gaps.emplace_back(*layout);
        for (int item = 0; item < layout->count(); ++item) {
            collectGaps(layout->itemAt(item)->layout(), gaps);
        }
    }
}

/// What a widget was given when it was made, and so does not follow the application's font.
struct OwnSizes {
    QPointer<QWidget> widget;
    std::optional<QFont> font;
    QSize least;
    QSize most;

    explicit OwnSizes(QWidget& owner)
        : widget(&owner), least(owner.minimumSize()), most(owner.maximumSize()) {
        if (owner.testAttribute(Qt::WA_SetFont) && (owner.font().resolveMask() & QFont::SizeResolved) != 0) {
            font = owner.font();
        }
    }

    void scaleBy(double ratio) const {
        if (font && font->pointSizeF() > 0) {
            QFont scaled = *font;
            scaled.setPointSizeF(font->pointSizeF() * ratio);
            widget->setFont(scaled);
        }
        if (widget->isWindow()) {
            return;
        }
        if (least.width() == most.width()) {
            widget->setFixedWidth(qRound(least.width() * ratio));
        }
        if (least.height() == most.height()) {
            widget->setFixedHeight(qRound(least.height() * ratio));
        }
    }
};

} // namespace

Magnification currentMagnification() {
    return magnifier().current;
}

void magnify(Magnification wanted) {
    // Noted first, as some widgets answer a new font by setting their sizes anew.
    std::vector<OwnSizes> widgets;
    std::vector<OwnGaps> layouts;
    for (QWidget* widget : QApplication::allWidgets()) {
        widgets.emplace_back(*widget);
        collectGaps(widget->layout(), layouts);
    }
    MagnifierState& state = magnifier();
    const double ratio = wanted.type / std::exchange(state.current, wanted).type;
    state.normalFont = state.normalFont.value_or(QApplication::font());
    QApplication::setFont(magnifiedFont());
    if (wanted.type == 1) {
        state.normalFont.reset();
    }
    for (const OwnGaps& gaps : layouts) {
        if (gaps.layout) {
            gaps.scaleBy(ratio);
        }
    }
    for (const OwnSizes& sizes : widgets) {
        if (sizes.widget) {
            sizes.scaleBy(ratio);
            sizes.widget->update();
        }
    }
}

QFont magnifiedFont() {
    QFont font = magnifier().normalFont.value_or(QApplication::font());
    font.setPointSizeF(magnified(font.pointSizeF()));
    return font;
}

double magnified(double pixels) {
    return pixels * magnifier().current.type;
}

double lineWidth(double pixels) {
    return pixels * magnifier().current.lines;
}

DrawingAt::DrawingAt(Magnification wanted) : before_(std::exchange(magnifier().current, wanted)) {}

DrawingAt::~DrawingAt() {
    magnifier().current = before_;
}

} // namespace stallscope::ui
