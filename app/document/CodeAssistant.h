#pragma once
#include "app/common/LatestJob.h"
#include "app/document/Document.h"
#include "core/engine/Engine.h"

#include <QPointer>

namespace wb {
/// Completion, signature help, hover help and go to definition. The answers come from the compile worker.
class CodeAssistant : public QObject {
    Q_OBJECT
public:
    explicit CodeAssistant(Engine& engine) : m_engine(engine) {}

    void attach(Document* document);
    void complete(Document* document);
    void goToDefinition(Document* document);

signals:
    void definitionFound(const wb::Location& location);

private:
    using Answer = std::function<void(SourceEditor&, const Assistance&)>;
    void ask(Document* document, AssistRequest::Kind kind, int position, const Answer& answer);
    void onTyped(Document* document, int character);
    void showSignature(Document* document);
    void showHover(Document* document, int position);

    Engine& m_engine;
    LatestJob m_job;
};
} // namespace wb
