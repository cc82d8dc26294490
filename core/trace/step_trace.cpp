#include "core/trace/step_trace.h"

namespace stallscope {} // namespace stallscope
