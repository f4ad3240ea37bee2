#include "app/insight/AssemblyPanel.h"

#include "app/common/Strings.h"
#include "app/common/Theme.h"
#include "app/common/Widgets.h"
#include "app/editor/Highlighter.h"

#include <Qsci/qsciscintilla.h>

namespace wb {
namespace {
constexpr int followedMarker = 0;
}

AssemblyPanel::AssemblyPanel(Engine& engine)
    : m_engine(engine), m_language(named<QComboBox>("Assembly language")), m_hint(richLabel("Assembly hint")),
      m_text(named<QsciScintilla>("Assembly")) {
    m_language->addItems({"PTX", "SASS"});
    m_hint->setForegroundRole(QPalette::PlaceholderText);
    m_text->setUtf8(true);
    m_text->setReadOnly(true);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setTabWidth(2);
    m_text->setScrollWidth(1);
    m_text->setScrollWidthTracking(true);
    m_text->SendScintilla(QsciScintilla::SCI_SETUNDOCOLLECTION, 0UL);
    m_text->setMarginType(0, QsciScintilla::TextMarginRightJustified);
    m_text->setMarginWidth(1, 6);
    m_text->setMarginMarkerMask(1, 0);
    m_text->markerDefine(QsciScintilla::Background, followedMarker);
    const auto restyle = [this, highlighter = new Highlighter(m_text, "Warpbench PTX and SASS")] {
        highlighter->applyTheme();
        m_text->setMarginWidth(0, "00000");
        m_text->setMarkerBackgroundColor(Theme::tinted(Theme::instance().accent(), 0.16F), followedMarker);
    };
    restyle();
    fillWith(this, column({m_text, row({m_language, m_hint}, m_hint, 2)}, m_text));
    connect(&Theme::instance(), &Theme::changed, this, restyle);
    connect(m_language, &QComboBox::currentIndexChanged, this, [this] { invalidate(); });
    connect(m_text, &QsciScintilla::cursorPositionChanged, this, [this](int line) {
        if (!m_text->hasFocus() || size_t(line) >= m_sources.size() || m_sources[size_t(line)].line == 0)
            return;
        m_followed = m_sources[size_t(line)];
        markFollowed(false);
        emit locationRequested(m_followed);
    });
}

void AssemblyPanel::follow(const Location& line) {
    if (std::exchange(m_followed, line) != line)
        markFollowed(true);
}

void AssemblyPanel::fill() {
    if (!report || report->compilation.image.cubin.empty()) {
        present({});
        return m_hint->setText(tr("There is no compiled code yet."));
    }
    job.start([&engine = m_engine, compiled = report, language = ListingRequest::Language(m_language->currentIndex())](
                  const std::stop_token& stop) { return engine.listing(*compiled, language, stop); },
              [this](const Result<Listing>& listing) {
                  m_hint->setText(listing
                                      ? tr("For %1. The numbers are source lines.").arg(qt(report->device.architecture))
                                      : escaped(listing.error().message));
                  present(listing.value_or(Listing()));
              });
}

void AssemblyPanel::present(Listing listing) {
    const int top = m_text->firstVisibleLine();
    m_sources.clear();
    m_text->setText(qt(listing.text).trimmed());
    m_sources = std::move(listing.sources);
    m_text->clearMarginText();
    for (size_t line = 0; line < m_sources.size(); ++line)
        if (m_sources[line].line > 0 && (line == 0 || m_sources[line] != m_sources[line - 1]))
            m_text->setMarginText(int(line), QString::number(m_sources[line].line), QsciScintilla::STYLE_LINENUMBER);
    m_text->setFirstVisibleLine(top);
    markFollowed(true);
}

void AssemblyPanel::markFollowed(bool scrolls) {
    m_text->markerDeleteAll(followedMarker);
    for (size_t line = 0; line < m_sources.size(); ++line)
        if (m_sources[line] == m_followed && m_followed.line > 0) {
            m_text->markerAdd(int(line), followedMarker);
            if (std::exchange(scrolls, false))
                m_text->setFirstVisibleLine(std::max(int(line) - 1, 0));
        }
}
} // namespace wb
