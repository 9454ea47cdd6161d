import { anotherProtocol, closed, type Exchange, type Protocol } from '../protocol.ts';
import { type ReadOptions, readAnswer } from '../read-answer.ts';
import { answerIn, textOf } from '../signature.ts';

async function sendText(text: string, { open, signal }: Exchange, options: Omit<ReadOptions, 'signal'>) {
  const socket = await open();
  const reading = readAnswer(socket, { signal, ...options });
  socket.write(text);
  const answer = await reading;
  if (answer.isClosed && !answer.text) throw closed();
  return answer.text;
}

/** Sends the first words of a protocol, and returns the answer, which must fit `form`. `until` finds its end. */
export async function greet(text: string, exchange: Exchange, form: RegExp, until = /\n/): Promise<string> {
  const answer = await sendText(text, exchange, { until, quietMs: 300 });
  if (!form.test(answer)) throw anotherProtocol();
  return answer;
}

export const tcp: Protocol = {
  title: 'TCP',
  // These servers might log an HTTP request as an error or an attack. They get a connection and nothing else.
  names:
    /(^|[-/])(postgres(ql)?|pg|psql|pgbouncer|mysql|mariadb|mssql|sql|db|database|oracle|redis|valkey|sentinel|memcached?|mongo(db)?|cql|cassandra|amqps?|rabbitmq|kafka|nats|mqtts?|stomp|zookeeper|smtps?|imaps?|pop3s?|ldaps?|ssh|s?ftp|dns|syslog|gossip|raft|serf|epmd)(-|$)/,
  ports: [21, 22, 25, 53, 389, 465, 587, 636, 1433, 1521, 1883, 2181, 3306, 4222, 4369, 5671, 5672, 9042, 9092, 27017],
  async speak(request, exchange) {
    const { send, until } = request;
    const ending = until ? { until } : { quietMs: 300, silentMs: send === '' ? 500 : undefined };
    return answerIn(await sendText(textOf(request, exchange.id), exchange, ending), exchange.id);
  },
};

export const tls: Protocol = { title: 'TLS', alpn: [], names: /^tls(-|$)/, mayBe: ['tls', 'http'], speak: tcp.speak };
