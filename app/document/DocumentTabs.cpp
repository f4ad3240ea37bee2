#include "app/document/DocumentTabs.h"

#include "app/common/Strings.h"
#include "core/support/Text.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPointer>
#include <QSettings>

namespace wb {
namespace {
constexpr int sessionDelayMs = 300;
constexpr int mostRecentFiles = 10;
constexpr auto sourceFilter = "CUDA sources (*.cu *.cuh *.h *.hpp *.cpp *.py *.md);;All files (*)";

void remember(const Path& path) {
    QStringList files = DocumentTabs::recentFiles();
    files.removeAll(qt(path.native()));
    files.prepend(qt(path.native()));
    QSettings().setValue("recentFiles", files.mid(0, mostRecentFiles));
}
} // namespace

DocumentTabs::DocumentTabs() {
    setDocumentMode(true);
    setTabsClosable(true);
    setMovable(true);
    m_sessionTimer.setSingleShot(true);
    m_sessionTimer.setInterval(sessionDelayMs);
    connect(&m_sessionTimer, &QTimer::timeout, this, [this] {
        m_session.saveInBackground(snapshots(), [this](const Error& error) {
            emit notice(Severity::Warning, tr("Unsaved work cannot be kept safe. %1").arg(qt(error.message)));
        });
    });
    connect(this, &QTabWidget::tabCloseRequested, this, [this](int index) { close(at(index)); });
    // A moment later, because many editors save by deleting the file and writing a new one.
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this,
            [this] { QTimer::singleShot(100, this, &DocumentTabs::noticeOutsideChanges); });
    connect(this, &QTabWidget::currentChanged, this, &DocumentTabs::noticeOutsideChanges, Qt::QueuedConnection);
}

Document* DocumentTabs::at(int index) const {
    return widget(index) ? widget(index)->findChild<Document*>() : nullptr;
}

QStringList DocumentTabs::recentFiles() {
    return QSettings().value("recentFiles").toStringList();
}

Document* DocumentTabs::newDocument(const QString& name) {
    auto* document = new Document(new SourceEditor, name);
    // Not restarted by further edits, so that steady typing is saved too.
    const auto scheduleSession = [this] {
        if (!m_sessionTimer.isActive())
            m_sessionTimer.start();
    };
    connect(document, &Document::edited, this, scheduleSession);
    connect(document, &Document::stateChanged, this, scheduleSession);
    connect(document, &Document::stateChanged, this, [this, document] { updateTab(document); });
    emit added(document);
    setCurrentIndex(addTab(document->editor(), {}));
    updateTab(document);
    document->editor()->setFocus();
    return document;
}

void DocumentTabs::updateTab(Document* document) {
    const int index = indexOf(document->editor());
    setTabText(index, document->name().replace("&", "&&") + (document->isModified() ? " •" : ""));
    setTabToolTip(index, document->isOnDisk() ? plainTip(document->path().native()) : tr("Not saved to a file"));
}

void DocumentTabs::watch(const Document* document) {
    for (const Path& file : {document->path(), launchPathFor(document->path())})
        if (document->isOnDisk() && QFile::exists(qt(file.native())))
            m_watcher.addPath(qt(file.native()));
}

Document* DocumentTabs::open(const Path& given, bool asCopy) {
    const Path path = std::filesystem::absolute(given).lexically_normal();
    for (int index = 0; index < count() && !asCopy; ++index)
        if (at(index)->isOnDisk() && at(index)->path() == path) {
            setCurrentIndex(index);
            return current();
        }
    if (const auto readable = TextFile::read(path); !readable) {
        emit notice(Severity::Error, qt(readable.error().message));
        return nullptr;
    }
    Document* document = newDocument();
    if (const auto loaded = document->load(path, asCopy); !loaded)
        emit notice(Severity::Error, qt(loaded.error().message));
    else if (!document->launchFileProblem().empty())
        emit notice(
            Severity::Warning,
            tr("The saved launch is not used, and will not be overwritten. %1").arg(qt(document->launchFileProblem())));
    if (!asCopy)
        remember(path);
    watch(document);
    return document;
}

std::vector<Source> DocumentTabs::unsavedFiles() const {
    std::vector<Source> files;
    for (int index = 0; index < count(); ++index)
        if (const Document* document = at(index); document->isOnDisk() && document->isModified())
            files.push_back(document->request(Request::Goal::Check).source);
    return files;
}

Document* DocumentTabs::programWith(const Document& part) const {
    for (int index = 0; index < count(); ++index) {
        const ReportPointer& plan = at(index)->latestPlan();
        if (at(index) != &part && plan && plan->compilation.isProgram &&
            std::ranges::count(plan->compilation.image.userFiles, part.path().string()) > 0)
            return at(index);
    }
    for (int index = 0; index < count(); ++index) { // a tab that was never shown has not been compiled
        if (at(index) == &part || at(index)->latestPlan() || !part.isOnDisk())
            continue;
        const std::string text = at(index)->request(Request::Goal::Check).source.text;
        if (contains(text, "int main") &&
            contains(text, fmt::format("#include \"{}\"",
                                       part.path().lexically_relative(at(index)->path().parent_path()).string())))
            return at(index);
    }
    return nullptr;
}

void DocumentTabs::askToOpen() {
    for (const QString& file :
         QFileDialog::getOpenFileNames(this, tr("Open"), qt(current()->path().parent_path().native()), sourceFilter))
        open(file.toStdString());
}

bool DocumentTabs::saveTo(Document* document, const Path& path) {
    if (path == document->path() && !confirmOverwriting(document))
        return false;
    const Result<> saved = document->saveAs(path);
    if (!saved)
        emit notice(Severity::Error, qt(saved.error().message));
    if (document->isOnDisk())
        remember(document->path());
    watch(document);
    return saved.has_value();
}

bool DocumentTabs::save(Document* document) {
    return document->isOnDisk() ? saveTo(document, document->path()) : askToSaveAs(document);
}

bool DocumentTabs::askToSaveAs(Document* document) {
    const QString file = QFileDialog::getSaveFileName(this, tr("Save As"), qt(document->path().native()), sourceFilter);
    return !file.isEmpty() && saveTo(document, file.toStdString());
}

bool DocumentTabs::confirmDiscarding(Document* document) {
    if (!document->isModified())
        return true;
    QMessageBox question(QMessageBox::Question, tr("Unsaved Changes"),
                         tr("Save the changes to %1?").arg(document->name()),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
    question.setTextFormat(Qt::PlainText);
    const int answer = question.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(document));
}

bool DocumentTabs::close(Document* document) {
    if (!confirmDiscarding(document))
        return false;
    if (count() == 1)
        newDocument();
    removeTab(indexOf(document->editor()));
    document->editor()->deleteLater();
    m_sessionTimer.start();
    return true;
}

void DocumentTabs::noticeOutsideChanges() {
    for (int index = 0; index < count(); ++index) {
        watch(at(index));
        if (at(index)->changedFile() && !at(index)->takeOutsideChanges())
            noticeConflict(at(index));
    }
    if (current() && current()->changedFile()) // its bar must be the one that stays
        noticeConflict(current());
}

void DocumentTabs::noticeConflict(Document* document) {
    const QString name = qt(document->changedFile().value_or(document->path()).filename().native());
    emit notice(Severity::Warning,
                tr("Another program has changed or removed %1. What is here is as you left it.").arg(name),
                tr("Load Their Version"), [document = QPointer(document)] { document ? document->reload() : void(); });
}

bool DocumentTabs::confirmOverwriting(Document* document) {
    if (document->changedFile())
        document->takeOutsideChanges();
    const std::optional<Path> changed = document->changedFile();
    if (!changed)
        return true;
    QMessageBox question(
        QMessageBox::Warning, tr("Changed by Another Program"),
        tr("Another program has changed %1. Saving replaces its version.").arg(qt(changed->filename().native())),
        QMessageBox::Save | QMessageBox::Cancel, this);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::Cancel);
    return question.exec() == QMessageBox::Save;
}

QJsonArray DocumentTabs::snapshots() const {
    QJsonArray all;
    for (int index = 0; index < count(); ++index)
        if (at(index)->isOnDisk() || at(index)->editor()->length() > 0) {
            QJsonObject snapshot = at(index)->snapshot();
            snapshot["current"] = index == currentIndex();
            all.append(snapshot);
        }
    return all;
}

void DocumentTabs::restoreSession() {
    int shown = 0;
    QSet<QString> seen;
    for (const auto& entry : m_session.adoptOrphans()) {
        const QJsonObject snapshot = entry.toObject();
        const QString path = snapshot["path"].toString();
        std::error_code ignored;
        const bool isNews = snapshot["modified"].toBool() ||
                            (!seen.contains(path) && (snapshot.contains("text") ||
                                                      std::filesystem::exists(Document::pathIn(snapshot), ignored)));
        if (!isNews)
            continue;
        seen.insert(path);
        newDocument()->restore(snapshot);
        shown = snapshot["current"].toBool() ? currentIndex() : shown;
    }
    setCurrentIndex(shown);
    noticeOutsideChanges();
}

bool DocumentTabs::closeSession() {
    if (m_session.save(snapshots()))
        return true;
    for (int index = 0; index < count(); ++index)
        if (!confirmDiscarding(at(index)))
            return false;
    return true;
}
} // namespace wb
