#include "ui/tabs/diagnose/diagnose_page.h"

#include "ui/tabs/diagnose/parallelism_view.h"
#include "ui/tabs/diagnose/remedies_view.h"
#include "ui/tabs/diagnose/steps_view.h"
#include "ui/tabs/diagnose/suspects_view.h"
#include "ui/tabs/diagnose/time_lost_view.h"

namespace stallscope::ui {

DiagnosePage::DiagnosePage(Workspace& workspace) : ViewSwitcher(workspace) {
    addView(View::Suspects, new SuspectsView(workspace), tr("Suspects"), tr("What slows the job (Alt+5)"));
    addView(View::Steps, new StepsView(workspace), tr("Steps"), tr("Times by step, rank and node (Alt+6)"));
    addView(View::TimeLost, new TimeLostView(workspace), tr("Time lost"),
            tr("What each cause costs (Alt+7)"));
    addView(View::Remedies, new RemediesView(workspace), tr("Remedies"),
            tr("What each change would save (Alt+8)"));
    QWidget* forModels = addView(View::Parallelism, new ParallelismView(workspace), tr("Parallelism"),
                                 tr("Where a model's traffic goes, and its memory (Alt+9)"));
    workspace.watchResults(this, [forModels, &workspace] {
        const JobResult* job = workspace.selectedJob();
        forModels->setVisible(job != nullptr && job->training);
    });
    forModels->hide();
}

} // namespace stallscope::ui
