//! Finishing what an earlier script left undone.

use crate::repair::action::{Action, ActionKind};
use crate::repair::call::call;
use crate::repair::shell::quote;
use crate::repair::target::Target;
use crate::rules::Risk;

/// `deleted` is what that run deleted, and `folder` is where it kept its backups.
pub fn finish_run(plugin: &str, deleted: &Target, folder: &str, risk: Risk) -> Action {
    // Under Manual approval, a reinstall ends by approving the version that it removed.
    let allow = if risk == Risk::Safe { String::new() } else { format!("ALLOW={risk},{} ", Risk::Upgrade) };
    let title = format!("Finish that run, on the machine that has {}", quote(folder));
    Action::new(ActionKind::FinishRun, deleted, risk, title)
        .printed(format!("{plugin} -o script > finish.sh && {allow}bash finish.sh"))
        .scripted(call("finish_run").text(folder))
        .needing([call("expect_backups").text(folder)])
}
