#pragma once

#include "core/design/shortlist.h"

namespace stallscope {

/// Unset for JSON that is no shortlist. Throws InputError naming the key or line.
std::optional<Shortlist> parseShortlist(std::string_view text);

/// With every key of every design, of which there must be one.
std::string shortlistToJson(const Shortlist& shortlist);

} // namespace stallscope
