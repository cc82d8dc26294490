#include "app/cli/commands.h"
#include "core/scenario/presets.h"
#include "core/scenario/value_text.h"

#include <iostream>

namespace stallscope::cli {

ExitStatus keys() {
    std::cout << "# Scenario keys\n\n"
                 "This page is the output of `stallscope-cli keys`. `#` stands for an index from 0. "
                 "[scenarios.md](scenarios.md) describes the file.\n\n"
                 "| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n";
    for (const Parameter& parameter : parameters()) {
        const Value value = Setting{&parameter}.defaultValue();
        const bool isAutomatic = std::holds_alternative<Automatic>(value);
        std::cout << "| `" << parameter.key << "` | "
                  << (isAutomatic ? "auto: " + std::string(parameter.automatic)
                                  : formatValue(parameter, value))
                  << " | " << describeAllowed(parameter) << " | " << parameter.help << " |\n";
    }
    std::cout
        << "\n## Presets\n\n`--preset NAME` sets several keys at once. A model goes to the first job.\n\n"
           "| Name | Preset | Meaning |\n|---|---|---|\n";
    for (const Preset& preset : presets()) {
        std::cout << "| `" << preset.name << "` | " << preset.label << " | " << preset.help << " |\n";
    }
    return ExitStatus::Done;
}

} // namespace stallscope::cli
