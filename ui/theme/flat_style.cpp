#include "ui/theme/flat_style.h"

#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QComboBox>
#include <QPainter>
#include <QStyleOption>

namespace stallscope::ui {
namespace {

constexpr int longestMenuList = 20;

int handleSize() {
    return qRound(magnified(20));
}

void drawPanel(QPainter& painter, const QStyleOption& option, const QColor& fill) {
    const Theme& theme = currentTheme();
    const bool focused = option.state.testFlag(QStyle::State_HasFocus);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(focused ? theme.accent : theme.border);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    painter.restore();
}

QColor buttonFill(const QStyleOption& option) {
    const Theme& theme = currentTheme();
    if (!option.state.testFlag(QStyle::State_Enabled)) {
        return theme.chrome;
    }
    if (option.state.testFlag(QStyle::State_Sunken)) {
        return theme.border;
    }
    if (option.state.testFlag(QStyle::State_On)) {
        return blend(theme.canvas, theme.accent, 0.22);
    }
    const bool hovered = option.state.testFlag(QStyle::State_MouseOver);
    return hovered ? blend(theme.canvas, theme.accent, 0.08) : theme.canvas;
}

void drawSlider(QPainter& painter, const QStyleOption& option, const QRectF& handle) {
    const Theme& theme = currentTheme();
    const QColor ink = option.state.testFlag(QStyle::State_Enabled) ? theme.accent : theme.border;
    const QPointF centre(handle.center().x(), QRectF(option.rect).center().y());
    const QPointF left(option.rect.left() + magnified(3), centre.y());
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.border, magnified(5), Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(left, QPointF(option.rect.right() + 1 - magnified(3), centre.y()));
    painter.setPen(QPen(ink, magnified(5), Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(left, centre);
    painter.setPen(QPen(ink, magnified(3)));
    painter.setBrush(option.state.testFlag(QStyle::State_HasFocus) ? ink : theme.canvas);
    const double radius = handleSize() / 2.0 - magnified(2.5);
    painter.drawEllipse(centre, radius, radius);
    painter.restore();
}

void drawComboBox(QPainter& painter, const QStyleOption& option) {
    drawPanel(painter, option, buttonFill(option));
    const QPointF tip(option.rect.right() - magnified(11), QRectF(option.rect).center().y() + magnified(2));
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(tip);
    painter.scale(magnified(1), magnified(1));
    painter.setPen(QPen(option.palette.color(QPalette::PlaceholderText), 1.5));
    painter.drawPolyline(QPolygonF({QPointF(-4, -4), QPointF(), QPointF(4, -4)}));
    painter.restore();
}

/// Fusion's own is all but invisible on a dark background.
void drawCheckBox(QPainter& painter, const QStyleOption& option) {
    const Theme& theme = currentTheme();
    const bool isOn = option.state.testFlag(QStyle::State_On);
    const QColor ink = !option.state.testFlag(QStyle::State_Enabled)           ? theme.border
                       : isOn || option.state.testFlag(QStyle::State_HasFocus) ? theme.accent
                                                                               : theme.mutedText;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    // In fourteenths of the box.
    painter.translate(option.rect.topLeft());
    painter.scale(option.rect.width() / 14.0, option.rect.height() / 14.0);
    painter.setPen(QPen(ink, 1));
    painter.setBrush(isOn ? ink : theme.canvas);
    painter.drawRoundedRect(QRectF(0.5, 0.5, 13, 13), 3, 3);
    if (isOn) {
        painter.setPen(QPen(theme.canvas, 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawPolyline(QPolygonF({QPointF(3.5, 7.5), QPointF(6, 10), QPointF(10.5, 4.5)}));
    }
    painter.restore();
}

} // namespace

FlatStyle::FlatStyle() : QProxyStyle("Fusion") {}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    if (element == PE_PanelLineEdit && frame && frame->lineWidth > 0) {
        const Theme& theme = currentTheme();
        drawPanel(*painter, *option, option->state.testFlag(State_Enabled) ? theme.canvas : theme.chrome);
    } else if (element == PE_PanelButtonCommand || element == PE_PanelButtonTool) {
        drawPanel(*painter, *option, buttonFill(*option));
    } else if (element == PE_IndicatorCheckBox) {
        drawCheckBox(*painter, *option);
    } else if (element != PE_FrameTabWidget && element != PE_FrameTabBarBase &&
               element != PE_FrameStatusBarItem) {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const QRect& area = option->rect;
    if (element == CE_TabBarTabShape) {
        if (option->state.testFlag(State_Selected)) {
            const int height = qRound(magnified(3));
            painter->fillRect(area.left() + 8, area.bottom() + 1 - height, area.width() - 16, height,
                              currentTheme().accent);
        }
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(area, currentTheme().canvas);
        painter->fillRect(area.left(), area.bottom(), area.width(), 1, currentTheme().border);
    } else if (element == CE_ProgressBarGroove) {
        drawPanel(*painter, *option, currentTheme().canvas);
    } else if (element == CE_Splitter) {
        painter->fillRect(area.left(), area.center().y(), area.width(), 1, currentTheme().border);
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    if (control == CC_Slider) {
        drawSlider(*painter, *option, subControlRect(control, option, SC_SliderHandle, widget));
    } else if (control == CC_ScrollBar) {
        painter->fillRect(option->rect, currentTheme().chrome);
        const QRect handle = subControlRect(control, option, SC_ScrollBarSlider, widget);
        painter->fillRect(handle.adjusted(2, 2, -2, -2),
                          blend(currentTheme().border, currentTheme().mutedText, 0.4));
    } else if (control == CC_ComboBox) {
        drawComboBox(*painter, *option);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const {
    const QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int morePadding = qRound(magnified(16)) - 16;
    if (type == CT_MenuBarItem) {
        // As tall as the button at the bar's other end.
        return size + QSize(morePadding, 6);
    }
    return type == CT_PushButton || type == CT_ComboBox ? size + QSize(morePadding, 0) : size;
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    if (metric == PM_SliderThickness || metric == PM_SliderLength) {
        return handleSize();
    }
    if (metric == PM_TabBarTabHSpace) {
        return qRound(magnified(20));
    }
    if (metric == PM_IndicatorWidth || metric == PM_IndicatorHeight) {
        return qRound(magnified(QProxyStyle::pixelMetric(metric, option, widget)));
    }
    if (metric == PM_ScrollBarExtent) {
        return 10;
    }
    return QProxyStyle::pixelMetric(metric, option, widget);
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* returnData) const {
    if (hint == SH_Slider_AbsoluteSetButtons) {
        return Qt::LeftButton;
    }
    // As a menu, a long list would cover the screen from top to bottom.
    if (const auto* box = qobject_cast<const QComboBox*>(widget);
        hint == SH_ComboBox_Popup && box && box->count() > longestMenuList) {
        return 0;
    }
    if (hint == SH_EtchDisabledText || hint == SH_DialogButtonBox_ButtonsHaveIcons) {
        return 0;
    }
    return QProxyStyle::styleHint(hint, option, widget, returnData);
}

} // namespace stallscope::ui
