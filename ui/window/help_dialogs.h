#pragma once

class QMainWindow;

/// Neither is modal, and a second call raises the first one's dialog.
namespace stallscope::ui {

/// Those of the menus are read from the menus.
void showKeys(QMainWindow& window);
void showAbout(QMainWindow& window);

} // namespace stallscope::ui
