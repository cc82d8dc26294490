#pragma once

#include "ui/charts/picture.h"

namespace stallscope::ui {

/// Shapes stay vectors and text stays text. QSvgGenerator will not do, as that of Qt 6.4 ignores clipping.
QByteArray toSvg(const Picture& picture);

} // namespace stallscope::ui
