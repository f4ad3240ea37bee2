#include "app/document/Document.h"

#include "app/common/Strings.h"

#include <QDir>

#include <sys/stat.h>

namespace wb {
namespace {
constexpr qint64 absent = -1;

// In milliseconds since 1970. Qt cannot ask about a name that is not UTF-8.
qint64 timeOf(const Path& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000
                                            : absent;
}
} // namespace

Document::Document(SourceEditor* editor, const QString& name)
    : QObject(editor), m_editor(editor), m_path(QDir::current().filePath(name).toStdString()) {
    connect(editor, &SourceEditor::textChanged, this, &Document::touch);
    connect(editor, &SourceEditor::modificationChanged, this, &Document::stateChanged);
    connect(editor, &SourceEditor::replacedByPaste, this, &Document::onReplacedByPaste);
    connect(editor, &SourceEditor::pasteSettled, this, [this] { m_pasteRevision = m_revision; });
}

QString Document::name() const {
    return qt(m_path.filename().native());
}

bool Document::isModified() const {
    return m_isRestored || m_editor->isModified() || hasUnsavedLaunch();
}

bool Document::hasUnsavedLaunch() const {
    return m_launches != m_savedLaunches && !(m_launches.isBlank() && m_savedLaunches.isBlank());
}

void Document::touch() {
    ++m_revision;
    emit edited();
}

// Another program has come in. The launch of the one before waits under its kernel's name, in case of an undo.
void Document::onReplacedByPaste() {
    m_editor->showStart();
    const bool isExamples = m_launches == m_savedLaunches;
    m_launches.select("", false);
    if (!m_isOnDisk && isExamples)
        m_launches = m_savedLaunches = {};
    touch();
}

Result<> Document::load(const Path& path, bool asCopy) {
    WB_TRY(file, TextFile::read(path));
    const auto launches = readLaunchFile(launchPathFor(path));
    m_launchFileProblem = launches ? "" : launches.error().message;
    m_launches = m_savedLaunches = launches.value_or(LaunchFile());
    m_isOnDisk = !asCopy;
    m_isRestored = false;
    m_path = asCopy ? m_path.replace_filename(path.filename().string().substr(path.filename().string().find('_') + 1))
                    : path;
    m_editor->load(std::exchange(file.text, {}));
    m_format = file;
    m_knownTimes = diskTimes();
    emit stateChanged();
    return {};
}

Result<> Document::saveAs(const Path& path) {
    TextFile file = path == m_path || m_format.encoding != QStringConverter::Latin1 ? m_format : TextFile();
    file.text = m_editor->text();
    WB_CHECK(file.write(path));
    file.text.clear();
    m_format = file;
    rebaseFiles(m_launches.selected, m_path.parent_path(), path.parent_path());
    for (LaunchSpec& other : m_launches.others)
        rebaseFiles(other, m_path.parent_path(), path.parent_path());
    const bool replacesLaunchFile = m_path != path && timeOf(launchPathFor(path)) != absent;
    const bool overrulesLaunchFile = m_isOnDisk && diskTimes().launch != m_knownTimes.launch;
    if (m_path != path) {
        m_path = path;
        m_savedLaunches = {};
        touch();
    }
    m_isOnDisk = true;
    m_isRestored = false;
    m_editor->setModified(false);

    Result<> saved;
    if (isModified() || replacesLaunchFile || overrulesLaunchFile) {
        const auto existing = readLaunchFile(launchPathFor(path));
        saved = existing ? writeFile(launchPathFor(path), {formatLaunchFile(m_launches)})
                         : badInput("The source was saved, but not its launch. The launch file cannot be read, so it "
                                    "was left as it is. {}",
                                    existing.error().message);
    }
    if (saved)
        m_savedLaunches = m_launches;
    m_knownTimes = diskTimes();
    emit stateChanged();
    return saved;
}

Document::DiskTimes Document::diskTimes() const {
    return {.source = timeOf(m_path), .launch = timeOf(launchPathFor(m_path))};
}

std::optional<Path> Document::changedFile() const {
    const DiskTimes now = diskTimes();
    if (!m_isOnDisk || now == m_knownTimes)
        return std::nullopt;
    return now.source != m_knownTimes.source ? m_path : launchPathFor(m_path);
}

bool Document::takeOutsideChanges() {
    const DiskTimes now = diskTimes();
    const auto launches = readLaunchFile(launchPathFor(m_path));
    if (now.launch != m_knownTimes.launch && launches && !hasUnsavedLaunch()) {
        m_launches = m_savedLaunches = *launches;
        m_launchFileProblem.clear();
        m_knownTimes.launch = now.launch;
        touch();
    }
    if (now.source == absent && m_knownTimes.source != absent) { // this is the only copy now
        m_isRestored = true;
        m_knownTimes.source = absent;
        emit stateChanged();
        return false;
    }
    if (now.source != m_knownTimes.source && !isModified())
        reload();
    return !changedFile();
}

void Document::reload() {
    const Location cursor = m_editor->locationOf(m_editor->position());
    if (load(m_path, false))
        m_editor->goTo(cursor);
}

Path Document::pathIn(const QJsonObject& snapshot) {
    return snapshot.contains("pathBytes")
               ? QByteArray::fromBase64(snapshot["pathBytes"].toString().toLatin1()).toStdString()
               : snapshot["path"].toString().toStdString();
}

QJsonObject Document::snapshot() const {
    QJsonObject snapshot{{"path", qt(m_path.native())}, {"onDisk", m_isOnDisk}, {"modified", isModified()}};
    if (snapshot["path"].toString().toStdString() != m_path.native()) // it is not UTF-8
        snapshot["pathBytes"] = QString::fromLatin1(QByteArray::fromStdString(m_path.native()).toBase64());
    if (isModified() || !m_isOnDisk) {
        snapshot["text"] = m_editor->text();
        snapshot["launch"] = qt(formatLaunchFile(m_launches));
        if (m_isOnDisk) {
            snapshot["diskTime"] = m_knownTimes.source;
            snapshot["launchTime"] = m_knownTimes.launch;
        }
    }
    return snapshot;
}

void Document::restore(const QJsonObject& snapshot) {
    m_path = pathIn(snapshot);
    if (snapshot["onDisk"].toBool()) // if the file is gone, what was saved of it here lives on as an unsaved document
        std::ignore = load(m_path, false);
    if (snapshot.contains("text")) {
        m_launches = parseLaunchFile(snapshot["launch"].toString().toStdString()).value_or(LaunchFile());
        m_isRestored = snapshot["modified"].toBool();
        m_savedLaunches = m_isRestored ? m_savedLaunches : m_launches;
        m_editor->load(snapshot["text"].toString());
        // So that what others have done to the files since is not saved over unseen.
        m_knownTimes = {.source = snapshot["diskTime"].toInteger(m_knownTimes.source),
                        .launch = snapshot["launchTime"].toInteger(m_knownTimes.launch)};
    }
    emit stateChanged();
}

void Document::setLaunchField(const std::string& key, const std::string& text) {
    LaunchSpec edited = launch();
    edited.set(key, text);
    setLaunch(edited);
}

void Document::adopt(const Document& origin, const LaunchSpec& launch) {
    m_path = origin.m_path.parent_path() / (origin.m_path.stem().string() + " (one launch).cu");
    m_launches.selected = launch;
    m_launches.selected.defines = origin.launch().defines;
    m_launches.selected.flags = origin.launch().flags;
    m_launches.selected.includeFolders = origin.launch().includeFolders;
    m_editor->load(origin.m_editor->text());
    emit stateChanged();
}

void Document::selectKernel(const std::string& kernel) {
    m_launches.select(kernel, false);
    touch();
    emit stateChanged();
}

Request Document::request(Request::Goal goal) const {
    return {.goal = goal,
            .source = {m_path, m_editor->bytes()},
            .launch = launch(),
            .dataFolder = m_path.parent_path(),
            .kernelIsOptional = true,
            .expectsMore = true,
            .programArguments = programArgumentsOf(launch()),
            .snapshots = Snapshots::EveryStep};
}

bool Document::accept(const ReportPointer& report, int revision) {
    if (const auto& kernel = report->compilation.kernel;
        (kernel || report->compilation.isProgram) && revision == m_revision) {
        LaunchSpec asked = launch();
        asked.kernel = kernel ? kernel->signature.name : wholeProgram;
        m_launches.select(asked.kernel, true);
        if (launch() != asked)
            return false;
    }
    if (report->hasRun) {
        m_latestRun = report;
        m_runRevision = revision;
        m_checkAccount.clear();
        m_speed.reset();
    }
    // The findings of a run are worth more than those of a plan for the same text.
    if (revision >= m_findingsRevision &&
        (report->hasRun || hasErrors(report->findings) || revision != m_runRevision)) {
        m_findings = report->findings;
        m_findingsRevision = revision;
    }
    if (!report->inferred.spec.kernel.empty() || !hasErrors(report->findings) || report->compilation.whyNoKernel ||
        report->compilation.isProgram)
        m_latestPlan = report;
    return true;
}

void Document::acceptFollowUp(const ReportPointer& run, const FollowUp& followUp) {
    if (run != m_latestRun)
        return;
    m_checkAccount = followUp.account;
    if (m_findingsRevision == m_runRevision)
        m_findings = followUp.findings;
}

void Document::acceptSpeed(const ReportPointer& run, const Speed& speed) {
    if (run != m_latestRun)
        return;
    m_speed = speed;
    TimedEdit timed{m_runRevision, run->compilation.kernel->signature.name + run->device.title(), speed.timing};
    if (timed.revision != m_timedEdits[1].revision)
        m_timedEdits[0] = m_timedEdits[1];
    m_timedEdits[1] = std::move(timed);
}

std::optional<Timing> Document::timingBeforeEdit() const {
    return m_speed && m_timedEdits[0].subject == m_timedEdits[1].subject ? std::optional(m_timedEdits[0].timing)
                                                                         : std::nullopt;
}

void Document::setLaunch(const LaunchSpec& launch) {
    m_launches.selected = launch;
    touch();
    emit stateChanged();
}

void Document::replaceFindings(const Findings& findings) {
    m_findings = findings;
}
} // namespace wb
