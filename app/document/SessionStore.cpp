#include "app/document/SessionStore.h"

#include "app/common/Strings.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace wb {
SessionStore::SessionStore()
    : m_folder(qt((userDataFolder() / "sessions").native())),
      m_file(m_folder + "/" + QUuid::createUuid().toString(QUuid::Id128) + ".json"), m_lock(m_file + ".lock") {
    QDir().mkpath(m_folder);
    QFile::setPermissions(m_folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    m_lock.tryLock();
}

QJsonArray SessionStore::adoptOrphans() {
    QJsonArray documents;
    for (const QFileInfo& info : QDir(m_folder).entryInfoList({"*.json"}, QDir::Files, QDir::Time | QDir::Reversed)) {
        auto lock = std::make_unique<QLockFile>(info.filePath() + ".lock");
        lock->setStaleLockTime(0); // only a dead owner makes a lock stale, not its age
        QFile file(info.filePath());
        if (!lock->tryLock() || !file.open(QFile::ReadOnly))
            continue;
        const QJsonObject session = QJsonDocument::fromJson(file.readAll()).object();
        if (session["version"].toInt() != version) // left for the release that can read it
            continue;
        for (const auto& document : session["documents"].toArray())
            documents.append(document);
        m_adopted.emplace_back(info.filePath(), std::move(lock));
    }
    return documents;
}

Result<> SessionStore::write(const QJsonArray& documents, uint64_t sequence) {
    const QByteArray bytes = QJsonDocument(QJsonObject{{"version", version}, {"documents", documents}}).toJson();
    const std::scoped_lock lock(m_writing);
    if (sequence < m_written)
        return {};
    WB_CHECK(writeFile(m_file.toStdString(), {{bytes.data(), size_t(bytes.size())}}));
    m_written = sequence;
    for (const auto& [file, itsLock] : std::exchange(m_adopted, {}))
        QFile::remove(file);
    return {};
}

Result<> SessionStore::save(const QJsonArray& documents) {
    return write(documents, ++m_requested);
}

void SessionStore::saveInBackground(const QJsonArray& documents, const std::function<void(const Error&)>& onFailure) {
    m_job.start(
        [this, documents, sequence = ++m_requested](const std::stop_token&) { return write(documents, sequence); },
        [onFailure](const Result<>& saved) {
            if (!saved)
                onFailure(saved.error());
        });
}
} // namespace wb
