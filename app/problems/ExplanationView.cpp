#include "app/problems/ExplanationView.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/explain/Catalogue.h"

namespace wb {
namespace {
// Escaped first, so that nothing but our own backticks can become markup.
QString prose(const QString& text) {
    QString html;
    const QStringList parts = text.toHtmlEscaped().split('`');
    for (qsizetype index = 0; index < parts.size(); ++index)
        html += index % 2 == 0             ? parts[index]
                : index + 1 < parts.size() ? "<code>" + parts[index] + "</code>"
                                           : "`" + parts[index];
    return html.replace("\n\n", "</p><p>").replace('\n', "<br>");
}

QString captioned(const QString& caption, std::string_view text) {
    return "<p>" + coloured(Theme::instance().muted(), caption) + "</p><pre>" + escaped(text).trimmed() + "</pre>";
}
} // namespace

ExplanationView::ExplanationView() {
    setAccessibleName(tr("Explanation"));
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    document()->setDocumentMargin(8);
    connect(this, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { emit locationRequested(m_links.at(link.path().toULong())); });
    connect(&Theme::instance(), &Theme::changed, this, &ExplanationView::render);
}

void ExplanationView::show(const Findings& findings) {
    m_findings = findings;
    render();
}

void ExplanationView::render() {
    document()->setDefaultStyleSheet(QString("p, pre { margin-top: 0; margin-bottom: 6px; } pre { white-space: "
                                             "pre-wrap; } code, pre { font-family: '%1'; }")
                                         .arg(QFontInfo(Theme::codeFont()).family()));
    m_links.clear();
    QStringList accounts;
    for (const Finding& finding : m_findings)
        accounts << htmlOf(finding);
    setHtml(accounts.join("<hr>"));
}

QString ExplanationView::htmlOf(const Finding& finding) {
    const QString summary = qt(finding.summary);
    const QString explanation = qt(finding.explanation);
    QString html = "<p><b>" + prose(summary) + "</b></p><p>" +
                   prose(explanation.mid(explanation.startsWith(summary) ? summary.size() : 0).trimmed()) + "</p>";
    for (const RelatedLocation& related : finding.related) {
        html += tr("<p><a href='%1'>Line %2</a>: ").arg(m_links.size()).arg(related.location.line) +
                escaped(related.note) + "</p>";
        m_links.push_back(related.location);
    }
    if (!explanation.contains(qt(finding.message)))
        html += captioned(finding.id == FindingId::Log ? tr("Line %1 of the log").arg(finding.location.line)
                                                       : tr("The compiler's words"),
                          finding.message);
    const CatalogueEntry* entry = Catalogue::instance().find(finding.topic);
    if (entry && entry->examples.size() == 2 && entry->examples[0].language == "cuda" &&
        entry->examples[0].text != entry->examples[1].text)
        html += captioned(tr("An example of this mistake"), entry->examples[0].text) +
                captioned(tr("Corrected"), entry->examples[1].text);
    return html;
}
} // namespace wb
