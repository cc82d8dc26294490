#pragma once

#include <QFont>

namespace stallscope::ui {

/// How much larger than normal the window draws.
struct Magnification {
    double type = 1;
    double lines = 1;
};

Magnification currentMagnification();
/// Changes the application's font, and with it the font, gaps and any set size of each widget that exists.
/// Widgets made later take their sizes from the new font.
void magnify(Magnification wanted);

/// The application's font as the magnification has it.
QFont magnifiedFont();
/// A length that goes with the size of text.
double magnified(double pixels);
double lineWidth(double pixels);

/// While it lives, pictures are drawn at another magnification. Widgets stay as they are.
class DrawingAt {
public:
    explicit DrawingAt(Magnification wanted);
    ~DrawingAt();
    DrawingAt(const DrawingAt&) = delete;
    DrawingAt& operator=(const DrawingAt&) = delete;

private:
    Magnification before_;
};

} // namespace stallscope::ui
