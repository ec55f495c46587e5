using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Reckon
{
    /// <summary>Metres, with z up. Unity's is <c>(X, Z, Y)</c>, and Godot's is <c>(X, Z, -Y)</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vec3
    {
        public float X;
        public float Y;
        public float Z;

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A quaternion. Unity's is <c>(-X, -Z, -Y, W)</c>, and Godot's is <c>(X, Z, -Y, W)</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Rotation
    {
        public float X;
        public float Y;
        public float Z;
        public float W;

        // A library of release 1.0.0 leaves it all zero, which is no rotation at all.
        internal Rotation OrNoTurn => X == 0 && Y == 0 && Z == 0 && W == 0 ? new Rotation { W = 1 } : this;

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");
    }

    /// <summary>An entity as it is to be drawn in one frame.</summary>
    public struct Entity
    {
        internal const int SelfIndex = -1;

        private readonly ReckonClient client;
        private readonly long frame;
        private readonly int index;
        private readonly Native.Entity drawn;

        internal Entity(ReckonClient client, int index, Native.Entity drawn)
        {
            this.client = client;
            frame = client.Frame;
            this.index = index;
            this.drawn = drawn;
        }

        /// <summary>Zero for a projectile of the player's own that the zone has not confirmed yet.</summary>
        public uint Id => drawn.Id;
        public Kind Kind => drawn.Kind;
        /// <summary>The zone has not heard from this player for a while, and is holding it in place.</summary>
        public bool IsLagging => drawn.Lagging != 0;
        public Vec3 Position => drawn.Position;
        public Vec3 Velocity => drawn.Velocity;
        /// <summary>Degrees from +x towards +y.</summary>
        public float Yaw => drawn.Yaw;
        /// <summary>Degrees up from level.</summary>
        public float Pitch => drawn.Pitch;
        /// <summary>It is no turn for a kind that declares none.</summary>
        public Rotation Rotation => drawn.Rotation.OrNoTurn;

        /// <summary>
        /// One of its kind's fields. A reference is an entity's id or zero, and an enum is a whole number. Read it
        /// before the next <see cref="ReckonClient.Update"/>.
        /// </summary>
        public double this[Field field] =>
            client != null && client.Frame == frame
                ? client.Read(index, field)
                : throw new InvalidOperationException("The entity is not of the client's latest frame.");
    }

    /// <summary>The others in view in this frame. <c>foreach</c> over it makes no garbage.</summary>
    public struct EntityList : IReadOnlyList<Entity>
    {
        private readonly ReckonClient client;

        internal EntityList(ReckonClient client)
        {
            this.client = client;
        }

        public int Count => client?.OtherCount ?? 0;

        public Entity this[int index] =>
            index >= 0 && index < Count ? client.Fetch(index) : throw new ArgumentOutOfRangeException(nameof(index));

        public Enumerator GetEnumerator() => new Enumerator(this);
        IEnumerator<Entity> IEnumerable<Entity>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator : IEnumerator<Entity>
        {
            private readonly EntityList list;
            private int index;

            internal Enumerator(EntityList list)
            {
                this.list = list;
                index = -1;
            }

            public Entity Current => list[index];
            object IEnumerator.Current => Current;
            public bool MoveNext() => ++index < list.Count;
            public void Reset() => index = -1;
            public void Dispose() { }
        }
    }
}
