#include "core/base/version.h"

namespace stallscope {

std::string_view productVersion() {
    return STALLSCOPE_VERSION;
}

} // namespace stallscope
