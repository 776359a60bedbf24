// Runs on Formgrader's list pages, after nbgrader's scripts and before they draw their tables.

// Most courses collect without the exchange. Its buttons say so themselves when they are pressed.
$("#warning-exchange").remove();

// Show the status and the grade that the export gives.
for (const View of [window.SubmissionUI, window.SubmittedNotebookUI].filter(Boolean)) {
  const stock = View.prototype.render;
  View.prototype.render = function () {
    stock.apply(this, arguments);
    const ours = this.model.get("a4");
    if (ours && this.$status) {
      const look = ours.status === "final" ? "success" : ours.grade ? "danger" : "warning";
      const label = $("<span/>").addClass(`label label-${look}`).attr("title", ours.notes.join(" "));
      label.text(ours.grade ? `${ours.status}: ${ours.grade}` : ours.status);
      this.$status.empty().attr("data-order", ours.status).append(label);
    }
    // The table searches hidden text too, so the list stays anonymous.
    this.$name?.append($("<span hidden/>").text(` ${this.model.get("student")}`));
  };
}

$(document).ajaxSuccess((_event, _request, _options, answer) => {
  const error = [].concat(answer)[0]?.a4_error;
  if (error) {
    $("#a4-error").remove();
    const alert = $('<div id="a4-error" class="alert alert-danger" role="alert"/>');
    $("#main-table").closest("table").before(alert.text(`These numbers are not valid. ${error}`));
  }
});

// A refusal that the log explains needs no traceback.
const stockLogModal = createLogModal;
createLogModal = (id, title, message, log, error) =>
  stockLogModal(id, title, message, log, /\[(ERROR|CRITICAL)\]/.test(log) ? "" : error);

// A second due date, beside the one in course.toml, would stop the export.
if (window.AssignmentUI) {
  const stock = AssignmentUI.prototype.openModal;
  AssignmentUI.prototype.openModal = function () {
    if (!this.model.get("a4_has_deadline")) return stock.apply(this, arguments);
    createModal("info-modal", "The due date", $("<p/>").text("It is set in course.toml. Change it there."));
  };
}

window.createAssignmentModal = () =>
  createModal("info-modal", "Add an assignment", $("<p/>").text(
    "Assignments come from the course's material. Add one there with `a4-grade add NAME`, " +
    "and then run `a4-grade init .` in this folder."
  ));
