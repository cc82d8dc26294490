#pragma once

#include <QFont>

class QTextBlockFormat;
class QTextCharFormat;

namespace stallscope::ui {

enum class TextStyle { Title, Heading, Subheading, Lead, Body, Note, Cell, StrongCell, Figure, Code };

QFont fontOf(TextStyle style);
QTextCharFormat charFormatOf(TextStyle style);
QTextBlockFormat blockFormatOf(TextStyle style);

/// The height of that many lines of the window's text.
double windowLines(double lines);

} // namespace stallscope::ui
