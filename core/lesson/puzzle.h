#pragma once

#include "core/lesson/lesson_simulator.h"

namespace stallscope {

using PuzzleNumber = std::uint32_t;
inline constexpr PuzzleNumber lastPuzzleNumber = 999999;

/// A lesson's page, with a fault hidden in its start if it is a puzzle. Throws as LessonSimulator does, and
/// InputError where no draw costs enough.
LessonPage drawPuzzle(const Lesson& lesson, std::size_t index, PuzzleNumber number,
                      LessonSimulator& simulator, const std::stop_token& stop = {});

/// True when repairing that element would fix the last of the scenario's faults. A NIC and its cable are
/// repaired together. Throws InputError for a name that the fabric does not have.
bool isCulprit(std::string_view element, const Scenario& scenario, const Fabric& fabric);

/// "rank 3", or the bare number, as the name of that rank's GPU in the first job. Any other text stays.
std::string nameOfSuspect(std::string_view typed, const Result& result);

} // namespace stallscope
