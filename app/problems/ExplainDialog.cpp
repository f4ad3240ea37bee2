#include "app/problems/ExplainDialog.h"

#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "app/problems/ExplanationView.h"
#include "core/explain/Catalogue.h"

#include <QPlainTextEdit>
#include <QSplitter>

namespace wb {
ExplainDialog::ExplainDialog(QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Explain an Error"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(720, 520);
    auto* log = named<QPlainTextEdit>("Log");
    log->setFont(Theme::codeFont());
    log->setPlaceholderText(tr("Paste the output of nvcc, MSVC, gcc, ld, CMake, PyTorch or a CUDA program here."));
    auto* explanation = new ExplanationView;
    auto* halves = new QSplitter(Qt::Vertical);
    halves->addWidget(log);
    halves->addWidget(explanation);
    halves->setSizes({400, 600});
    fillWith(this, column({halves}, halves, 8));
    connect(log, &QPlainTextEdit::textChanged, this, [this, log, explanation] {
        m_job.start([text = log->toPlainText().toStdString()](
                        const std::stop_token&) { return text.empty() ? Findings() : explainLog(text); },
                    [explanation](const Findings& findings) { explanation->show(findings); });
    });
}
} // namespace wb
