#include "app/launch/LaunchPanel.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "core/support/Text.h"

#include <QApplication>
#include <QMenu>
#include <QToolButton>

namespace wb {
namespace {
constexpr size_t mostFields = 150;
constexpr int widestLabel = 110;

bool isPlainNumbers(const std::string& text) {
    return std::ranges::all_of(split(text, ','), [](std::string_view part) { return parseLiteral(part).has_value(); });
}

// Constants come first, since all else is compiled with them, and then the sizes that the arguments are made of.
std::vector<Argument> fieldsOf(const Signature& signature, const InferredLaunch& inferred) {
    std::vector<Argument> fields;
    fields.reserve(signature.constants.size() + inferred.ownSizes.size() + signature.arguments.size());
    for (const Constant& constant : signature.constants)
        fields.push_back({.name = constant.name, .declaration = constant.declaration});
    for (const std::string& size : inferred.ownSizes)
        fields.push_back({.name = size, .declaration = "A size that other fields use:"});
    std::ranges::copy(signature.arguments, std::back_inserter(fields));
    return fields;
}
} // namespace

LaunchPanel::LaunchPanel(const QList<QAction*>& actions)
    : m_area(static_cast<QScrollArea*>(scrolling(new QWidget))), m_reason(named<QLabel>("Reason")) {
    auto* more = named<QToolButton>("Launch actions");
    more->setText(tr("More"));
    more->setPopupMode(QToolButton::InstantPopup);
    more->setMenu(new QMenu(more));
    more->menu()->addActions(actions);
    auto* legend = new QLabel(tr("<i>grey is a guess</i>"));
    legend->setForegroundRole(QPalette::PlaceholderText);
    m_reason->setWordWrap(true);
    m_reason->setTextFormat(Qt::PlainText);
    m_reason->setForegroundRole(QPalette::PlaceholderText);
    fillWith(this, column({row({heading(tr("Launch")), legend, nullptr, more}), m_area, m_reason}, m_area, 6));
    m_reason->hide();
    connect(qApp, &QApplication::focusChanged, this, &LaunchPanel::showReason);
}

void LaunchPanel::showReason() {
    const auto* focused = qobject_cast<const LaunchField*>(QApplication::focusWidget());
    m_reason->setText(focused && isAncestorOf(focused) ? qt(focused->reason()) : "");
    m_reason->setVisible(!m_reason->text().isEmpty());
}

void LaunchPanel::addField(QGridLayout& form, const std::string& key, const QString& name,
                           const std::optional<Argument>& argument) {
    auto* field = m_fields[key] =
        new LaunchField(name, argument && argument->kind != Argument::Kind::Scalar ? argument : std::nullopt);
    auto* label = new QLabel(fontMetrics().elidedText(name, Qt::ElideMiddle, widestLabel));
    label->setTextFormat(Qt::PlainText);
    label->setToolTip(argument ? plainTip(argument->declaration + " " + argument->name) : "");
    const int line = form.rowCount();
    form.addWidget(label, line, 0);
    form.addWidget(field, line, 1);
    form.addWidget(field->note(), line + 1, 1);
    connect(field, &LaunchField::edited, this, [this, key](const std::string& text) { emit edited(key, text); });
}

void LaunchPanel::rebuild(const std::vector<Argument>& arguments, bool hasKernel) {
    const QWidget* focused = QApplication::focusWidget();
    const QString focusedName = isAncestorOf(focused) ? focused->objectName() : "";
    m_fields.clear();
    auto* content = new QWidget;
    auto* form = new QGridLayout(content);
    form->setContentsMargins(0, 0, 2, 0);
    form->setVerticalSpacing(2);
    const auto addWide = [&](QWidget* widget) { form->addWidget(widget, form->rowCount(), 0, 1, 2); };
    const auto addGap = [&] { form->setRowMinimumHeight(form->rowCount(), 8); };
    for (const Argument& argument : std::span(arguments).first(std::min(arguments.size(), mostFields)))
        addField(*form, argument.name, qt(argument.name), argument);
    if (!hasKernel || arguments.size() > mostFields) {
        QLabel* notice = richLabel("Launch notice");
        notice->setText(
            hasKernel ? tr("The other arguments can be set in the launch file.")
            : !arguments.empty()
                ? tr("This is a whole program, which makes its own launches. It runs only when you press Run. To "
                     "launch one kernel alone, choose it in the bar above.")
                : tr("The arguments appear here once the text has a <code>__global__</code> function that compiles."));
        addWide(notice);
    }
    addGap();
    m_diagram = nullptr;
    if (hasKernel) {
        addField(*form, field::block, tr("Block"), {});
        addField(*form, field::grid, tr("Grid"), {});
        addField(*form, field::shared, tr("Shared"), {});
        addWide(m_diagram = new CoverageDiagram);
    }
    addField(*form, field::defines, tr("Defines"), {});
    addField(*form, field::flags, tr("Options"), {});
    addField(*form, field::includeFolders, tr("Includes"), {});
    m_fields[field::includeFolders]->setPlaceholderText(tr("folders, such as ../common"));
    if (!hasKernel) {
        addField(*form, field::sources, tr("More files"), {});
        m_fields[field::sources]->setPlaceholderText(tr("such as kernels.cu io.cpp"));
    }
    m_fields[field::defines]->setPlaceholderText(tr("such as TILE=16 DEBUG"));
    m_fields[field::flags]->setPlaceholderText(tr("such as --use_fast_math"));
    form->setRowStretch(form->rowCount(), 1);
    m_area->takeWidget()->deleteLater();
    m_area->setWidget(content);
    if (auto* again = focusedName.isEmpty() ? nullptr : content->findChild<LaunchField*>(focusedName))
        again->setFocus();
}

void LaunchPanel::showNotes(const Report& plan, const Findings& findings) {
    const Launch& launch = plan.launch;
    std::map<std::string, std::string> notes;
    for (const BufferRecipe& buffer : launch.buffers)
        notes[buffer.name] = fmt::format("{} {}", formatShape(buffer.shape), buffer.type.name);
    for (const auto& [name, value] : launch.scalars)
        notes[name] = fmt::format("= {:.15g}", value);
    notes[field::grid] = "= " + formatExtent(launch.geometry.grid);
    notes[field::block] = "= " + formatExtent(launch.geometry.block);
    notes[field::shared] = "= " + readableBytes(launch.geometry.sharedBytes);

    std::map<std::string, std::string> errors = launch.errors;
    for (const Finding& finding : plan.findings)
        if (finding.facts.contains("field"))
            errors["<" + finding.facts.at("field") + ">"] = finding.message;
    for (const Finding& finding : findings)
        if (finding.id == FindingId::LaunchNeeded)
            for (const std::string_view key : split(finding.facts.at("fields"), ' '))
                errors.try_emplace(std::string(key), "Set this: no guess fits.");
    for (const auto& [key, field] : m_fields)
        field->setNote(errors.contains(key)                           ? errors[key]
                       : isPlainNumbers(plan.inferred.spec.text(key)) ? ""
                                                                      : notes[key],
                       errors.contains(key));
    m_diagram->setVisible(errors.empty());
    m_diagram->show(plan.coverage);
}

void LaunchPanel::show(const Document& document) {
    const ReportPointer& plan = document.latestPlan();
    const bool hasKernel = plan && plan->compilation.kernel && !plan->inferred.spec.kernel.empty();
    std::pair wanted(
        hasKernel ? fieldsOf(plan->compilation.kernel->signature, plan->inferred) : std::vector<Argument>(), hasKernel);
    if (plan && plan->compilation.isProgram)
        wanted.first = {{.name = commandLineArgument, .declaration = "The program's command-line arguments:"}};
    if (wanted != m_builtFor) {
        rebuild(wanted.first, hasKernel);
        m_builtFor = std::move(wanted);
    }
    for (const auto& [key, field] : m_fields) {
        const bool isGuessed =
            hasKernel && key != field::defines && key != field::flags && key != field::includeFolders;
        field->show(document.launch().text(key), isGuessed ? plan->inferred.spec.text(key) : "",
                    isGuessed && plan->inferred.reasons.contains(key) ? plan->inferred.reasons.at(key) : "");
    }
    if (hasKernel)
        showNotes(*plan, document.findings());
    showReason();
}
} // namespace wb
