import { asArray, asObject, asText, type JsonObject, objectsIn } from "../../../core/json.js";
import { attributesOf, type Span, spansIn } from "./spans.js";

/** The spans of one OTLP resource, with the scope, profile and service that its attributes name. */
export interface Batch {
  scope?: string;
  source_profile?: string;
  service?: string;
  spans: Span[];
  /** The number of spans dropped because they had no ids or could not be decoded. */
  damaged: number;
}

/** The batches in an export request. Each span inherits its resource's attributes, and its own take precedence. */
export function batchesIn(request: JsonObject): Batch[] {
  return objectsIn(request.resourceSpans).map(({ resource, scopeSpans }) => {
    const shared = attributesOf(asObject(resource).attributes);
    const sent = objectsIn(scopeSpans).flatMap(({ spans }) => asArray(spans));
    const spans = objectsIn(sent)
      .flatMap((span) => spansIn({ attributes: [], ...span }))
      .filter(({ id }) => id)
      // OTLP's JSON allows hex in either case.
      .map((span) => ({
        ...span,
        trace: span.trace?.toLowerCase(),
        id: span.id?.toLowerCase(),
        parent: /^0*$/.test(span.parent ?? "") ? undefined : span.parent?.toLowerCase(),
        attributes: { ...shared, ...span.attributes },
      }));
    const service = asText(shared["service.name"]);
    return {
      scope: asText(shared["lerim.scope"]),
      source_profile: asText(shared["lerim.profile"]),
      service: service?.startsWith("unknown_service") ? undefined : service,
      spans,
      damaged: sent.length - spans.length,
    };
  });
}
